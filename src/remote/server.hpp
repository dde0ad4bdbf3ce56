// Listens at an address, and gives each peer that is admitted a link.
#pragma once

#include "remote/exit.hpp"
#include "remote/link.hpp"
#include "remote/tls.hpp"

struct tn_server {
public:
    tn_server(tn_runtime& runtime, const char* address, const tn_server_desc& desc);
    tn_server(const tn_server&) = delete;
    tn_server& operator=(const tn_server&) = delete;
    ~tn_server() noexcept;

    const std::string& address() const noexcept { return address_; }

private:
    class Listener;

    std::string address_;
    std::shared_ptr<std::function<void()>> stop_;
    std::shared_ptr<tenon::remote::ExitAction> at_exit_;
};
