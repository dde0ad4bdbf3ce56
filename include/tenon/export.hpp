// Making a binary a plugin, and exporting types from a plugin or a host.
#pragma once

#include <cstring>

#include <tenon/detail/macros.hpp>
#include <tenon/detail/module.h>
#include <tenon/detail/note.hpp>
#include <tenon/type_builder.hpp>

// Write this in one source file of a plugin, outside any namespace. The name is the plugin's
// identity: a reload needs a file with the same one.
#define TENON_PLUGIN(name, version)                                             \
    TN_DETAIL_DEFINE_MODULE                                                     \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME); \
    TENON_DETAIL_NOTE(tenon_plugin_note, ::tenon::detail::PluginRecords{name, version})

// Exports a type from any source file, at namespace scope:
//
//     TENON_EXPORT(tenon::type<Tally>("demo.Tally").implements<Counter>().reloadable());
//
// A plugin's types come and go with it. A host's belong to every runtime.
#define TENON_EXPORT(...) \
    TENON_DETAIL_EXPORT(TENON_DETAIL_JOIN(tenon_export_, __COUNTER__), __VA_ARGS__)

#define TENON_DETAIL_EXPORT(variable, ...)                                                        \
    static constexpr auto variable = __VA_ARGS__;                                                 \
    TENON_DETAIL_NOTE(TENON_DETAIL_JOIN(variable, _note), ::tenon::detail::records_of(variable)); \
    static ::tenon::detail::Export TENON_DETAIL_JOIN(variable, _entry)(                           \
        [](tn_registrar* registrar) { ::tenon::detail::add_type(registrar, variable); })

namespace tenon::detail {

struct Export : tn_export {
    TN_HIDDEN explicit Export(void (*add)(tn_registrar*)) noexcept
        : tn_export{sizeof(tn_export), add, nullptr} {
        tn_export_queue(&tn_this_module, this);
    }
};

template <class T, std::size_t Count>
__attribute__((noinline)) void add_type(tn_registrar* registrar,
                                        const TypeBuilder<T, Count>& type) {
    tn_member members[Count];
    for (std::size_t i = 0; i < Count; ++i) {
        const Member& member = type.members[i];
        members[i] = {member.kind, member.name, member.signature, nullptr, member.invoke};
        if (member.call)
            std::memcpy(static_cast<void*>(&members[i].call), member.call, sizeof(tn_fn));
    }
    const tn_type_desc desc{sizeof desc, type.name, sizeof(T),        alignof(T),
                            members,     Count,     sizeof(tn_member)};
    tn_registrar_add(registrar, &desc);
}

} // namespace tenon::detail
