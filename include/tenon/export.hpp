// Macros that make a binary a plugin, and export types from a plugin or a host.
#pragma once

#include <tenon/detail/macros.hpp>
#include <tenon/detail/module.h>
#include <tenon/detail/note.hpp>
#include <tenon/runtime.hpp>
#include <tenon/type_builder.hpp>

// Makes this binary a plugin. Write it in exactly one source file, outside any namespace. `name`
// identifies the plugin, so the new file in a reload must declare the same `name`.
#define TENON_PLUGIN(name, version)                                             \
    TN_DETAIL_DEFINE_MODULE                                                     \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME); \
    TENON_DETAIL_NOTE(tenon_plugin_note, ::tenon::detail::PluginRecords{name, version})

// Declares that this plugin needs another. The other plugin is loaded first, and stays loaded as
// long as this plugin is mapped:
//
//     TENON_NEEDS("zoo", ">=1.2 <2");
//
// Without a range, any version is accepted.
#define TENON_NEEDS(...)                                         \
    TENON_DETAIL_NOTE(TN_DETAIL_JOIN(tenon_needs_, __COUNTER__), \
                      ::tenon::detail::OneRecord{"NEEDS", __VA_ARGS__})

// These register the plugin's hooks, each a function without arguments; tn_hook says when they run.
// An exception from the init hook fails the load. Exceptions from the other two go to the runtime's
// error handler. For the stop hook of a single object, see TypeBuilder::on_stop.
#define TENON_PLUGIN_INIT(...) TENON_DETAIL_HOOK(tenon_init_hook, TN_HOOK_INIT, __VA_ARGS__)
#define TENON_PLUGIN_STOP(...) TENON_DETAIL_HOOK(tenon_stop_hook, TN_HOOK_STOP, __VA_ARGS__)
#define TENON_PLUGIN_SHUTDOWN(...) \
    TENON_DETAIL_HOOK(tenon_shutdown_hook, TN_HOOK_SHUTDOWN, __VA_ARGS__)

// Promises that, once the plugin's shutdown hook has run, no thread, library or host has a pointer
// to its code or statics. Without this promise, a plugin is never unmapped if it calls another
// library or the host, or a function such as pthread_create. `tenon check` tests the promise.
#define TENON_CLEANS_UP() \
    TENON_DETAIL_NOTE(tenon_cleans_up_note, ::tenon::detail::OneRecord{"CLEANS_UP"})

// Asks that the plugin's code never be unmapped. It can still be unloaded and reloaded.
#define TENON_STAYS_MAPPED() \
    TENON_DETAIL_NOTE(tenon_stays_mapped_note, ::tenon::detail::OneRecord{"STAYS_MAPPED"})

// Exports a type or a helper from any source file, at namespace scope:
//
//     TENON_EXPORT(tenon::type<Tally>("demo.Tally").implements<Counter>().reloadable());
//
// A plugin's types are available while the plugin is loaded. A host's types belong to every
// runtime.
#define TENON_EXPORT(...) \
    TENON_DETAIL_EXPORT(TN_DETAIL_JOIN(tenon_export_, __COUNTER__), __VA_ARGS__)

// Carries static variables of the plugin through reloads. Write this at namespace scope, after
// their definitions. The list is like that of TENON_STATE:
//
//     TENON_STATIC(next_id, TENON_KEEP(database));
#define TENON_STATIC(...) \
    TENON_DETAIL_STATIC(TN_DETAIL_JOIN(tenon_statics_, __COUNTER__), __VA_ARGS__)

// Registers an initialiser: a function that takes a `const tenon::Runtime&`, and that each runtime
// calls when it registers this binary's types. `phase` is a number that orders initialisers: lower
// phases run first, and the types themselves are registered in phase 0. Initialisers of one phase
// run in the order in which they were queued. An exception fails the plugin's load or, in a host,
// the call that was registering the types.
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
    static constexpr auto variable = ::tenon::detail::complete(__VA_ARGS__);                   \
    TENON_DETAIL_NOTE(TN_DETAIL_JOIN(variable, _note), ::tenon::detail::records_of(variable)); \
    static ::tenon::detail::Export TN_DETAIL_JOIN(variable, _entry)(                           \
        TN_DETAIL_EXPORTING_MODULE, TN_PHASE_TYPES,                                            \
        [](tn_registrar* registrar) { ::tenon::detail::register_export(registrar, variable); })

#define TENON_DETAIL_STATIC(variable, ...)                                                      \
    static constexpr auto variable =                                                            \
        ::tenon::detail::describe_statics(decltype(::tenon::detail::List<>() TENON_DETAIL_EACH( \
            TENON_DETAIL_STATIC_ITEM, __VA_ARGS__))());                                         \
    TENON_DETAIL_NOTE(TN_DETAIL_JOIN(variable, _note),                                          \
                      ::tenon::detail::records_of(variable, "STATICS"));                        \
    static ::tenon::detail::Export TN_DETAIL_JOIN(variable, _entry)(                            \
        TN_DETAIL_EXPORTING_MODULE, TN_PHASE_TYPES, [](tn_registrar* registrar) {               \
            const ::tenon::detail::Descriptor descriptor(variable);                             \
            tn_registrar_add_statics(registrar, &descriptor.desc);                              \
        })

namespace tenon {

// Returns the absolute path that the calling plugin was loaded from, even in a static initialiser
// or during a reload. It is empty in a host, and in a plugin that is linked into one. The text
// lasts as long as the calling code stays mapped.
TN_HIDDEN inline const char* plugin_path() noexcept { return tn_module_path(&tn_this_module); }

// Returns a pointer to give to a C library in place of Function, which must be exported as a
// helper:
//
//     TENON_EXPORT(tenon::helper<&score>("demo.score"));
//     sqlite3_create_function(db, "score", 1, SQLITE_UTF8, nullptr,
//                             tenon::callback<&score>(), nullptr, nullptr);
//
// A call through the pointer runs the plugin's current code, and a reload waits for it. While the
// plugin is unloaded, the call does nothing and returns zero. tn_helper_callback has the details.
// Ask for the pointer in a constructor, a method or a hook. This throws if Function is not
// exported, or if no plugin or object is running on this thread.
template <auto Function> TN_HIDDEN decltype(Function) callback() {
    tn_helper* helper = nullptr;
    checked(tn_runtime_helper_of, Runtime::current().handle(), reinterpret_cast<tn_fn>(Function),
            &helper);
    const detail::HelperHandle owner(helper);
    tn_fn pointer = nullptr;
    checked(tn_helper_callback, helper, &pointer);
    return reinterpret_cast<decltype(Function)>(pointer);
}

} // namespace tenon

namespace tenon::detail {

template <auto Function>
constexpr HelperBuilder<Function> complete(const HelperBuilder<Function>& helper) {
    return helper;
}

// A static variable of this type queues `function` for each runtime to call.
struct Export : tn_export {
    TN_HIDDEN Export(tn_module* module, std::int32_t in_phase,
                     void (*function)(tn_registrar*)) noexcept
        : tn_export{sizeof(tn_export), function, in_phase, nullptr} {
        tn_export_queue(module, this);
    }
};

template <std::size_t Count>
TN_SLOW void register_export(tn_registrar* registrar, const MemberList<Count>& type) noexcept {
    const Descriptor descriptor(type);
    tn_registrar_add(registrar, &descriptor.desc);
}

template <auto Function>
TN_HIDDEN void register_export(tn_registrar* registrar,
                               const HelperBuilder<Function>& helper) noexcept {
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
