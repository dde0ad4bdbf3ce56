// Making a binary a plugin, and exporting types from a plugin or a host.
#pragma once

#include <tenon/detail/macros.hpp>
#include <tenon/detail/module.h>
#include <tenon/detail/note.hpp>
#include <tenon/runtime.hpp>
#include <tenon/type_builder.hpp>

// Write this in one source file of a plugin, outside any namespace. The name is the plugin's
// identity: a reload needs a file with the same one.
#define TENON_PLUGIN(name, version)                                             \
    TN_DETAIL_DEFINE_MODULE                                                     \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME); \
    TENON_DETAIL_NOTE(tenon_plugin_note, ::tenon::detail::PluginRecords{name, version})

// The plugin needs another, which is loaded first and stays loaded as long as this one is mapped:
//
//     TENON_NEEDS("zoo", ">=1.2 <2");
//
// Without a range, any version will do.
#define TENON_NEEDS(...)                                         \
    TENON_DETAIL_NOTE(TN_DETAIL_JOIN(tenon_needs_, __COUNTER__), \
                      ::tenon::detail::OneRecord{"NEEDS", __VA_ARGS__})

// The plugin's hooks, each a function without arguments; see tn_hook. What the first throws fails
// the load. What the others throw goes to the runtime's error handler. An object's own stop hook is
// TypeBuilder::on_stop.
#define TENON_PLUGIN_INIT(...) TENON_DETAIL_HOOK(tenon_init_hook, TN_HOOK_INIT, __VA_ARGS__)
#define TENON_PLUGIN_STOP(...) TENON_DETAIL_HOOK(tenon_stop_hook, TN_HOOK_STOP, __VA_ARGS__)
#define TENON_PLUGIN_SHUTDOWN(...) \
    TENON_DETAIL_HOOK(tenon_shutdown_hook, TN_HOOK_SHUTDOWN, __VA_ARGS__)

// A plugin that imports a way to start a thread, install a signal handler and the like is never
// unmapped, unless it promises with this that none is left once its shutdown hook has run.
#define TENON_CLEANS_UP() \
    TENON_DETAIL_NOTE(tenon_cleans_up_note, ::tenon::detail::OneRecord{"CLEANS_UP"})

// Exports a type or a helper from any source file, at namespace scope:
//
//     TENON_EXPORT(tenon::type<Tally>("demo.Tally").implements<Counter>().reloadable());
//
// A plugin's types come and go with it. A host's belong to every runtime.
#define TENON_EXPORT(...) \
    TENON_DETAIL_EXPORT(TN_DETAIL_JOIN(tenon_export_, __COUNTER__), __VA_ARGS__)

// Has each runtime call a function that takes a `const tenon::Runtime&`, before or after the types
// are exported, which is phase 0. Lower phases run first; within one, so does what was queued
// first. If it throws, so does the load, or whatever was taking in the host's exports.
#define TENON_INITIALISER(phase, ...)                                                      \
    static ::tenon::detail::Export TN_DETAIL_JOIN(tenon_initialiser_, __COUNTER__)(        \
        TN_DETAIL_EXPORTING_MODULE, phase, [](tn_registrar*) {                             \
            ::tenon::detail::run_hook([] { (__VA_ARGS__)(::tenon::Runtime::current()); }); \
        })

#define TENON_DETAIL_HOOK(variable, hook, ...)                                     \
    static ::tenon::detail::Export variable(                                       \
        TN_DETAIL_EXPORTING_MODULE, TN_PHASE_TYPES, [](tn_registrar* registrar) {  \
            tn_registrar_add_hook(registrar, hook,                                 \
                                  [] { ::tenon::detail::run_hook(__VA_ARGS__); }); \
        })

#define TENON_DETAIL_EXPORT(variable, ...)                                                     \
    static constexpr auto variable = __VA_ARGS__;                                              \
    TENON_DETAIL_NOTE(TN_DETAIL_JOIN(variable, _note), ::tenon::detail::records_of(variable)); \
    static ::tenon::detail::Export TN_DETAIL_JOIN(variable, _entry)(                           \
        TN_DETAIL_EXPORTING_MODULE, TN_PHASE_TYPES,                                            \
        [](tn_registrar* registrar) { ::tenon::detail::enrol(registrar, variable); })

namespace tenon::detail {

struct Export : tn_export {
    TN_HIDDEN Export(tn_module* module, std::int32_t in_phase,
                     void (*function)(tn_registrar*)) noexcept
        : tn_export{sizeof(tn_export), function, in_phase, nullptr} {
        tn_export_queue(module, this);
    }
};

template <std::size_t Count>
TN_SLOW void enrol(tn_registrar* registrar, const MemberList<Count>& type) noexcept {
    const Descriptor descriptor(type);
    tn_registrar_add(registrar, &descriptor.desc);
}

template <auto Function>
TN_HIDDEN void enrol(tn_registrar* registrar, const HelperBuilder<Function>& helper) noexcept {
    with_descriptor(helper,
                    [&](const tn_helper_desc& desc) { tn_registrar_add_helper(registrar, &desc); });
}

template <class Function> TN_HIDDEN void run_hook(Function function) noexcept {
    try {
        function();
    } catch (...) {
        raise_current_exception();
    }
}

} // namespace tenon::detail
