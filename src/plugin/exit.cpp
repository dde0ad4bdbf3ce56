// Destroying a plugin's statics. A plugin hands its exit functions to Tenon instead of to the C
// library, which at exit would run them before destroying host globals that still hold its objects.
// They run when the dynamic linker finalises the plugin, which is at its unloading or after those.
#include <memory>
#include <new>

#include "dispatch/workers.hpp"
#include "function/managed_thread.hpp"
#include "lifetime/module.hpp"

using namespace tenon::core;

namespace {

// This is the head of the list of modules that have exit functions.
constinit Module* latest_module TENON_GUARDED_BY(modules_mutex) = nullptr;

// Returns null if the module has no exit function left.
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

// One plugin's statics may hold another's objects, so a plugin that nothing holds goes first.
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
    // If Tenon has not closed this plugin, the linker is finalising it because the process is
    // exiting. The linker's order knows nothing of objects, so Tenon finishes all plugins now.
    const Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->is_closed()) guard(nullptr, finish_all_plugins);
    run_exit_functions(Module::from(*module));
}
