// Runs a private copy's static initialisers in place of the dynamic linker. Tenon can then watch
// their calls, and catch their exceptions, which the linker could not survive. They still run
// inside dlopen, so that no two plugins' initialisers overlap.
#pragma once

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// Make one around the opening of a plugin.
class Initialisers {
public:
    // `sees_threads` is as for watch_calls_of_plugin().
    explicit Initialisers(bool sees_threads) noexcept;
    Initialisers(const Initialisers&) = delete;
    Initialisers& operator=(const Initialisers&) = delete;
    ~Initialisers();

    // Watches the plugin's calls, and runs those initialisers that the linker has left out. Only
    // the first call does anything. A plugin that is loaded in place, or that has its own start-up
    // code, does not make that call itself.
    void run(const MappedLibrary& plugin) noexcept;

    // Fails if an initialiser has thrown.
    void check() const;

    static inline constinit thread_local Initialisers* innermost = nullptr;

private:
    Initialisers* const outer_;
    const bool sees_threads_;
    bool has_run_ = false;
    SharedPtr<tn_error> error_;
};

} // namespace tenon::core
