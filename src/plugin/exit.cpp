// Destroys plugins' statics. A plugin registers its exit functions with Tenon, because at exit the
// C library would run them before destroying the host's globals, which may still hold the plugin's
// objects. Tenon runs them when the dynamic linker finalises the plugin: when it is unloaded, or at
// exit after the host's globals have been destroyed.
#include <memory>
#include <new>

#include "dispatch/workers.hpp"
#include "function/managed_thread.hpp"
#include "lifetime/module.hpp"

using namespace tenon::core;

namespace {

// This is the head of the list of modules that have exit functions.
constinit Module* latest_module TENON_GUARDED_BY(modules_mutex) = nullptr;

// Removes and returns the exit function that `module` registered last, or null if none is left.
std::unique_ptr<Module::ExitFunction> take_latest_function(Module& module) noexcept {
    const Lock lock(modules_mutex);
    Module::ExitFunction*& latest = module.exit_functions;
    if (!latest) return nullptr;
    if (!latest->earlier) {
        Module** link = &latest_module;
        while (*link != &module) link = &(*link)->earlier;
        *link = module.earlier;
    }
    return std::unique_ptr<Module::ExitFunction>(std::exchange(latest, latest->earlier));
}

void run_exit_functions(Module& module) noexcept {
    while (const auto latest = take_latest_function(module)) latest->function(latest->argument);
}

// Returns the module whose exit functions should run next, or null if none is left. One plugin's
// statics may hold another plugin's objects, so a plugin that nothing holds goes first.
Module* next_to_finish_at_exit() {
    const Lock lock(modules_mutex);
    for (Module* each = latest_module; each; each = each->earlier)
        if (!each->owner || each->owner->holders().empty()) return each;
    return latest_module;
}

void finish_all_plugins() {
    stop_all_threads(Clock::now() + std::chrono::seconds(1));
    workers::stop_at_exit();
    while (Module* next = next_to_finish_at_exit()) run_exit_functions(*next);
}

} // namespace

int tn_module_defer(tn_module* module, void (*function)(void*), void* argument) noexcept {
    if (!module || !function) return -1;
    auto* const added = new (std::nothrow) Module::ExitFunction{function, argument, nullptr};
    if (!added) return -1;
    const Lock lock(modules_mutex);
    Module& deferring = Module::from(*module);
    added->earlier = std::exchange(deferring.exit_functions, added);
    if (!added->earlier) deferring.earlier = std::exchange(latest_module, &deferring);
    return 0;
}

void tn_module_finish(tn_module* module) noexcept {
    if (!module) return;
    // If Tenon has not closed this plugin, the dynamic linker is finalising it because the process
    // is exiting. The linker's order ignores which plugin holds which objects, so run the exit
    // functions of all plugins now, in Tenon's order.
    const Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->is_closed()) guard(nullptr, finish_all_plugins);
    run_exit_functions(Module::from(*module));
}
