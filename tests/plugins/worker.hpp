// A plugin that does whatever a test of lifetimes needs, and tells the host what is happening.
#pragma once

#include <cstdint>
#include <string>

#include <tenon/tenon.hpp>

namespace test {

struct Token {
    int version;
};
TENON_BOXED(Token, "test.Token/1");

struct Worker {
    virtual ~Worker() = default;
    virtual int version() const = 0;
    virtual std::int64_t bump() = 0;

    // Runs `work` inside this call, then returns the version that is still running.
    virtual int run(tenon::Function<void()> work) = 0;

    virtual tenon::Function<std::int64_t()> bumper() = 0; // Captures the object.
    virtual tenon::Function<int()> versioner() = 0;       // Captures nothing.
    virtual tenon::Boxed<Token> token() = 0;
};
TENON_INTERFACE(Worker, "test.Worker/1", version, bump, run, bumper, versioner, token);

// The host implements this as "test.Probe". Events look like "construct 1".
struct Probe {
    virtual ~Probe() = default;
    virtual void event(std::string_view what, tenon::Function<std::int64_t()> bumper) = 0;
};
TENON_INTERFACE(Probe, "test.Probe/1", event);

} // namespace test
