// A plugin: a name, the generation that now serves it, and those that linger.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "object/registry.hpp"
#include "plugin/generations.hpp"

// It belongs to its runtime, and a handle to it is a reference to that.
struct tn_plugin {
    tn_plugin(tn_runtime& of, std::string_view named) : runtime(of), name(named) {}

    void load(tenon::core::Image image);
    std::unique_ptr<tn_report> reload(const char* path, tenon::core::Clock::time_point deadline);
    std::unique_ptr<tn_report> unload();

    // Undoes every load and refuses more. If another call is changing the plugin, that one does so
    // as it ends.
    void close() noexcept;

    std::string version();

    tn_runtime& runtime;
    const std::string name;
    tenon::core::Generations generations;

private:
    class Turn;

    void require_loaded() const;
    void make_current(tenon::core::SharedPtr<tenon::core::Generation> next) noexcept;
    void withdraw() noexcept;
    void end_turn(std::unique_lock<std::mutex> lock) noexcept;

    // Only the thread whose turn it is may use these.
    tenon::core::SharedPtr<tenon::core::Generation> current_;
    std::size_t loads_ = 0;

    std::mutex mutex_;
    std::condition_variable turn_ended_;
    std::thread::id turn_;
    bool closed_ = false;
    std::string version_;
};
