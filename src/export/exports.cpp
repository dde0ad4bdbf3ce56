#include "export/exports.hpp"

#include <algorithm>
#include <map>

#include <tenon/state.h>

#include "base/descriptor.hpp"
#include "base/platform/linker.hpp"
#include "call/helper_table.hpp"
#include "export/descriptor.hpp"
#include "object/destroy.hpp"
#include "type/registry.hpp"

namespace tenon::core {

Module& host_module() noexcept {
    static constinit Module module{};
    return module;
}

std::vector<const tn_export*> exports_after(const Module& module, const tn_export*& last) {
    std::multimap<std::int32_t, const tn_export*> by_phase;
    const Lock lock(modules_mutex);
    for (const tn_export* each = last ? last->next : module.first_export; each; each = each->next)
        by_phase.emplace(each->phase, each);
    std::vector<const tn_export*> exports;
    exports.reserve(by_phase.size());
    for (const auto& [phase, each] : by_phase) exports.push_back(each);
    last = module.last_export;
    return exports;
}

void run_export(const tn_export& entry, tn_registrar& registrar) {
    const Entry frame(enter(registrar.owner.functions(), nullptr));
    require(require_descriptor(&entry, "an export").run, "an export's function")(&registrar);
    if (registrar.first_error) throw Failure(registrar.first_error);
    frame.check();
}

std::vector<Class*> add_classes(Owner& owner, const Definitions& definitions) {
    const std::vector<tn_type*> types =
        owner.runtime()->get<Registry>().declare(owner.plugin(), definitions);
    std::vector<Class*> classes;
    classes.reserve(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        auto made =
            std::make_unique<Class>(owner, definitions[i], *types[i],
                                    definitions[i]->is_proxy ? delete_proxy : delete_instance);
        classes.push_back(&Class::of(&owner.add(std::move(made))));
    }
    return classes;
}

} // namespace tenon::core

using namespace tenon::core;

void tn_export_queue(tn_module* module, tn_export* entry) noexcept {
    if (!entry) return;
    const bool is_of_host = Module::is_of_host(module);
    if (is_of_host) guard(nullptr, [&] { linker::keep_mapped(entry); });
    Module& queue = is_of_host ? host_module() : Module::from(*module);
    const Lock lock(modules_mutex);
    if (entry->next || entry == queue.last_export) return; // It is queued already.
    (queue.last_export ? queue.last_export->next : queue.first_export) = entry;
    queue.last_export = entry;
}

void tn_registrar_add(tn_registrar* registrar, const tn_type_desc* desc) noexcept {
    if (!registrar || registrar->first_error) return;
    guard(&registrar->first_error, [&] {
        registrar->definitions.push_back(
            read_descriptor(require_descriptor(desc, "a type's descriptor"), registrar->origin));
    });
}

void tn_registrar_add_statics(tn_registrar* registrar, const tn_type_desc* desc) noexcept {
    if (!registrar || registrar->first_error || !registrar->statics) return;
    guard(&registrar->first_error, [&] {
        const auto added =
            read_descriptor(require_descriptor(desc, "the list of statics"), registrar->origin);
        for (const auto& earlier : *registrar->statics)
            for (const DataMember& each : added->data_members)
                if (std::ranges::count(earlier->data_members, each.name, &DataMember::name) > 0)
                    fail(TN_ALREADY_EXISTS, "it lists two statics called {}; rename one",
                         text_of(each.name));
        registrar->statics->push_back(added);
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

void tn_registrar_add_helper(tn_registrar* registrar, const tn_helper_desc* desc) noexcept {
    if (!registrar || registrar->first_error) return;
    if (registrar->helpers_seen++ < registrar->helpers_added) return;
    guard(&registrar->first_error, [&] {
        Owner& owner = registrar->owner;
        owner.runtime()->get<HelperTable>().add(owner,
                                                require_descriptor(desc, "a helper's descriptor"));
        ++registrar->helpers_added;
    });
}
