#include "object/module.hpp"

#include <mutex>
#include <new>

#include "base/descriptor.hpp"
#include "base/platform/linker.hpp"

using namespace tenon::core;

struct tn_registrar {
    std::string_view origin;
    Definitions& definitions;
    tn_error* first_error = nullptr;
};

namespace tenon::core {
namespace {

// Constant, since a host's static initialisers may run before this library's.
constinit std::mutex modules_mutex;
constinit Module host_module{};

} // namespace

struct Module::ExitFunction {
    void (*function)(void*);
    void* argument;
    ExitFunction* earlier;
};

Module& Module::host() noexcept { return host_module; }

const tn_export* Module::next_export(const tn_export* previous) const noexcept {
    const std::lock_guard lock(modules_mutex);
    return previous ? previous->next : first_export;
}

void run_export(const tn_export& entry, std::string_view origin, Definitions& definitions) {
    tn_registrar registrar{origin, definitions};
    require(require_descriptor(&entry, "an export").run, "an export's function")(&registrar);
    if (registrar.first_error) throw Failure(registrar.first_error);
}

} // namespace tenon::core

void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) noexcept {
    if (!registrar || registrar->first_error) return;
    guard(&registrar->first_error, [&] {
        registrar->definitions.push_back(std::make_shared<Definition>(
            require_descriptor(desc, "a type's descriptor"), registrar->origin));
    });
}

void tn_export_queue(tn_module* module, tn_export* entry) noexcept {
    if (!entry) return;
    if (!module) linker::keep_mapped(entry);
    Module& queue = module ? Module::from(*module) : Module::host();
    const std::lock_guard lock(modules_mutex);
    if (entry->next || entry == queue.last_export) return; // It is queued already.
    (queue.last_export ? queue.last_export->next : queue.first_export) = entry;
    queue.last_export = entry;
}

int tn_module_defer(tn_module* module, void (*function)(void*), void* argument) noexcept {
    if (!module || !function) return -1;
    auto* const added = new (std::nothrow) Module::ExitFunction{function, argument, nullptr};
    if (!added) return -1;
    const std::lock_guard lock(modules_mutex);
    added->earlier = std::exchange(Module::from(*module).exit_functions, added);
    return 0;
}

void tn_module_finish(tn_module* module) noexcept {
    const auto take_latest = [&] {
        const std::lock_guard lock(modules_mutex);
        Module::ExitFunction*& latest = Module::from(*module).exit_functions;
        return std::unique_ptr<Module::ExitFunction>(latest ? std::exchange(latest, latest->earlier)
                                                            : nullptr);
    };
    if (!module) return;
    while (const auto latest = take_latest()) latest->function(latest->argument);
}
