#include "object/code/module.hpp"

#include <map>
#include <mutex>
#include <new>

#include "base/descriptor.hpp"
#include "base/platform/linker.hpp"
#include "object/code/entry.hpp"
#include "object/code/own_thread.hpp"
#include "object/types/class.hpp"

using namespace tenon::core;

namespace tenon::core {
namespace {

// Constant, since a host's static initialisers may run before this library's.
constinit std::mutex modules_mutex;
constinit Module host_module{};
constinit Module* latest_module = nullptr;
constinit std::atomic<std::size_t> linked_count = 0;

struct LinkedModules {
    std::vector<const Module*> in_order;
    std::map<const Module*, std::vector<std::string_view>> records;
};

} // namespace

constinit std::atomic<void (*)() noexcept> before_plugins_finish = nullptr;

struct Module::ExitFunction {
    void (*function)(void*);
    void* argument;
    ExitFunction* earlier;
};

Module& Module::host() noexcept { return host_module; }

std::vector<const Module*> Module::linked() {
    const std::lock_guard lock(modules_mutex);
    return immortal<LinkedModules>().in_order;
}

std::size_t Module::count_linked() noexcept { return linked_count; }

std::vector<std::string_view> Module::records() const {
    const std::lock_guard lock(modules_mutex);
    return immortal<LinkedModules>().records.at(this);
}

std::vector<const tn_export*> Module::exports_after(const tn_export*& last) const {
    std::multimap<std::int32_t, const tn_export*> by_phase;
    const std::lock_guard lock(modules_mutex);
    for (const tn_export* each = last ? last->next : first_export; each; each = each->next)
        by_phase.emplace(each->phase, each);
    std::vector<const tn_export*> exports;
    exports.reserve(by_phase.size());
    for (const auto& [phase, each] : by_phase) exports.push_back(each);
    last = last_export;
    return exports;
}

void run_export(const tn_export& entry, tn_registrar& registrar) {
    const Entry frame(enter(registrar.owner.functions(), nullptr));
    require(require_descriptor(&entry, "an export").run, "an export's function")(&registrar);
    if (registrar.first_error) throw Failure(registrar.first_error);
    frame.check();
}

namespace {

void run_exit_functions(Module& module) noexcept {
    const auto take_latest = [&]() -> std::unique_ptr<Module::ExitFunction> {
        const std::lock_guard lock(modules_mutex);
        Module::ExitFunction*& latest = module.exit_functions;
        if (!latest) return nullptr;
        if (!latest->earlier) {
            Module** link = &latest_module;
            while (*link != &module) link = &(*link)->earlier;
            *link = module.earlier;
        }
        return std::unique_ptr<Module::ExitFunction>(std::exchange(latest, latest->earlier));
    };
    while (const auto latest = take_latest()) latest->function(latest->argument);
}

// One plugin's statics may hold another's objects, so those that nothing holds go first.
Module* next_to_finish_at_exit() {
    const std::lock_guard lock(modules_mutex);
    for (Module* each = latest_module; each; each = each->earlier)
        if (!each->owner || each->owner->holders().empty()) return each;
    return latest_module;
}

} // namespace
} // namespace tenon::core

void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) noexcept {
    if (!registrar || registrar->first_error) return;
    guard(&registrar->first_error, [&] {
        registrar->definitions.push_back(
            Definition::read(require_descriptor(desc, "a type's descriptor"), registrar->origin));
    });
}

void tn_registrar_add_hook(tn_registrar* registrar, tn_hook hook, void (*function)()) noexcept {
    if (!registrar || registrar->first_error || hook > TN_HOOK_SHUTDOWN) return;
    guard(&registrar->first_error, [&] {
        if (!registrar->hooks)
            fail(TN_WRONG_STATE, "only a plugin has init, stop and shutdown hooks");
        if (std::exchange(registrar->hooks->at(hook), &require(function, "a hook")))
            fail(TN_ALREADY_EXISTS, "it has two hooks of one kind");
    });
}

// A manifest that lacks records for want of memory is refused later.
void tn_module_describe(tn_module* module, const char* records, size_t size) noexcept {
    guard(nullptr, [&] {
        const Module* const described = &Module::from(require(module, "the module"));
        linker::keep_mapped(records);
        const std::lock_guard lock(modules_mutex);
        LinkedModules& linked = immortal<LinkedModules>();
        if (!linked.records.contains(described)) linked.in_order.push_back(described);
        linked.records[described].emplace_back(&require(records, "the records"), size);
        linked_count = linked.in_order.size();
    });
}

void tn_export_queue(tn_module* module, tn_export* entry) noexcept {
    if (!entry) return;
    if (!module) guard(nullptr, [&] { linker::keep_mapped(entry); });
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
    Module& deferring = Module::from(*module);
    added->earlier = std::exchange(deferring.exit_functions, added);
    if (!added->earlier) deferring.earlier = std::exchange(latest_module, &deferring);
    return 0;
}

void tn_module_finish(tn_module* module) noexcept {
    if (!module) return;
    // The linker finishes a plugin that Tenon has not closed only as the process exits, and then in
    // an order that knows nothing of objects.
    const Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->is_closed())
        guard(nullptr, [] {
            stop_all_threads(Clock::now() + std::chrono::seconds(1));
            if (const auto hook = before_plugins_finish.load()) hook();
            while (Module* next = next_to_finish_at_exit()) run_exit_functions(*next);
        });
    run_exit_functions(Module::from(*module));
}
