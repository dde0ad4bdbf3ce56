// Defines tenon._native. Its functions are those of the C API without "tn_", except that they take
// the fields of a descriptor one by one. tenon/_native.pyi declares them for Python.
#include "binder.hpp"
#include "calls.hpp"
#include "functions.hpp"
#include "instances.hpp"

namespace tenon::python {
namespace {

using Settings = std::span<const tn_setting>;
using Values = std::span<const tn_value>;

tn_status type_create(const tn_type* type, Settings settings, bool starts, tn_object** object,
                      tn_error** error) {
    return starts
               ? tn_type_create(type, nullptr, settings.data(), settings.size(), object, nullptr,
                                error)
               : tn_type_create_stopped_with(type, settings.data(), settings.size(), object, error);
}

tn_status runtime_reload(tn_runtime* runtime, std::span<const tn_replacement> replacements,
                         std::int64_t timeout, tn_report** report, tn_error** error) {
    return tn_runtime_reload(runtime, replacements.data(), replacements.size(), timeout, report,
                             error);
}

tn_status plugin_watch(tn_plugin* plugin, tn_object* queue, tn_object* handler,
                       std::int64_t timeout, tn_object** source, tn_error** error) {
    const tn_watch_desc desc{sizeof desc, queue, handler, timeout};
    return tn_plugin_watch(plugin, &desc, source, error);
}

tn_status object_get(tn_object* object, const char* name, tn_shape shape, ShapedValue* value,
                     tn_error** error) {
    value->shape = shape;
    value->containers = Containers::ReadOnly;
    return tn_object_get(object, name, &value->value, error);
}

tn_status object_set(tn_object* object, Settings settings, tn_error** error) {
    return tn_object_set(object, settings.front().name, settings.front().value, error);
}

tn_status object_emit(tn_object* object, const char* signal, const char* detail, Values arguments,
                      tn_shape shape, ShapedValue* result, tn_error** error) {
    result->shape = shape;
    return tn_object_emit(object, signal, detail, arguments.data(), arguments.size(),
                          &result->value, error);
}

tn_status object_connect(tn_object* object, const char* signal, const char* detail,
                         std::uint32_t flags, tn_object* handler, const char* method,
                         tn_object* queue, tn_connection** connection, tn_error** error) {
    const tn_connection_desc desc{sizeof desc, signal, detail, flags, handler, method, queue};
    return tn_object_connect(object, &desc, connection, error);
}

tn_status object_call_async(tn_object* object, const char* method, Values arguments,
                            tn_object** future, tn_error** error) {
    return tn_object_call_async(object, method, arguments.data(), arguments.size(), future, error);
}

bool object_is(tn_object* object, const char* type) {
    return tn_object_cast_named(object, type) != nullptr;
}

tn_status queue_new(tn_runtime* runtime, const char* label, std::uint32_t flags, tn_object** queue,
                    tn_error** error) {
    const tn_queue_desc desc{sizeof desc, label, flags, TN_PRIORITY_NORMAL};
    return tn_queue_new(runtime, &desc, queue, error);
}

tn_status future_get(tn_object* future, tn_shape shape, ShapedValue* result, tn_error** error) {
    result->shape = shape;
    return tn_future_get(future, &result->value, error);
}

void call_function_as_task(void* function) {
    tn_error* error = nullptr;
    if (tn_function_call(static_cast<tn_object*>(function), nullptr, 0, nullptr, &error) != TN_OK)
        tn_raise(error);
}

tn_status group_notify(tn_object* group, tn_object* queue, tn_object* function, tn_error** error) {
    const auto release = [](void* context) { tn_object_release(static_cast<tn_object*>(context)); };
    const tn_task_desc task{sizeof task,      nullptr,
                            TN_TASK_DETACHED, call_function_as_task,
                            release,          tn_object_retain(function),
                            nullptr,          nullptr};
    const tn_status status = tn_group_notify(group, queue, &task, error);
    if (status != TN_OK) release(function);
    return status;
}

tn_status server_new(tn_runtime* runtime, const char* address, tn_object* root, tn_object* queue,
                     const char* certificate, const char* key, const char* authority,
                     bool allow_code, std::int64_t timeout, tn_server** server, tn_error** error) {
    const tn_server_desc desc{sizeof desc, root,   queue, {certificate, key, authority},
                              allow_code,  timeout};
    return tn_server_new(runtime, address, &desc, server, error);
}

tn_status remote_connect(tn_runtime* runtime, const char* address, const char* certificate,
                         const char* key, const char* authority, const char* server_name,
                         bool reconnect, std::int64_t timeout, tn_remote** remote,
                         tn_error** error) {
    const tn_remote_desc desc{
        sizeof desc, {certificate, key, authority}, server_name, reconnect, timeout};
    return tn_remote_connect(runtime, address, &desc, remote, error);
}

// The remaining functions are this module's own.

Ref shape_enumerator(tn_shape shape, std::size_t index) {
    tn_value value = tn_shape_enumerator(shape, index);
    value.tag = tn_value_kind(value);
    return to_python(value);
}

// `name` is null for a function, and `call` is zero if the signature is not known.
Ref call_by_name(PyObject* callee, const char* name, tn_shape call, PyObject* arguments) {
    Target* const target = target_of(callee);
    if (!target)
        throw Failure{TN_WRONG_TYPE, "expected a tenon.Object but got " + type_name_of(callee)};
    const Items items(arguments);
    std::vector<PyObject*> given(items.size());
    for (std::size_t i = 0; i < given.size(); ++i) given[i] = items[i];
    return call_target(*target, tn_quark_intern(name), call != 0 ? &Shape::of(call) : nullptr,
                       given);
}

Ref function_of(PyObject* callable, tn_shape call) {
    return to_python(make_function(callable, Shape::of(call)).value);
}
Ref as_object(tn_object* object) {
    return object ? wrap_as_object(tn_value_handle(TN_KIND_OBJECT, object)) : none();
}
Ref round_trip(tn_value value) { return to_python(value); }
Ref reported_exception(const char* message) { return exception_reported_as(message); }
Ref add_class(tn_runtime* runtime, const char* name, PyObject* members) {
    return make_handle(add_python_type(runtime, name, members));
}
Ref references() { return fields_to_python(Target::count(), Kept::count()); }

Ref has_foreign_callbacks() { return make_bool(count_foreign_calls() > 0); }

// This runs at import, and in the child of a fork.
Ref set_main_thread(PyObject* identifier) {
    forget_other_threads();
    allow_interrupts(PyLong_AsUnsignedLong(identifier));
    return none();
}

// If Tenon still holds Python objects, those may hold the objects that hold them, in cycles that
// Python cannot collect. So every object is then released here, to let its destructor run.
Ref exit_python() {
    begin_exit();
    if (Kept::count() > 0) Target::release_all();
    finish_exit();
    Kept::release_all();
    return none();
}

#define TENON_BIND(name) bind<tn_##name>(#name)
#define TENON_BIND_OWN(name) bind<name>(#name)

PyMethodDef* all_functions() {
    static PyMethodDef functions[] = {TENON_BIND(runtime_new),
                                      TENON_BIND(runtime_close),
                                      TENON_BIND(runtime_load),
                                      TENON_BIND(runtime_load_isolated),
                                      TENON_BIND(runtime_require),
                                      TENON_BIND(runtime_scan),
                                      TENON_BIND(runtime_plugins),
                                      TENON_BIND(runtime_plugin),
                                      TENON_BIND(runtime_type),
                                      TENON_BIND(runtime_types),
                                      TENON_BIND(runtime_root),
                                      TENON_BIND(runtime_resolve),
                                      TENON_BIND(runtime_status),
                                      TENON_BIND(runtime_set_error_handler),
                                      TENON_BIND(runtime_main_queue),
                                      TENON_BIND(runtime_global_queue),
                                      TENON_BIND(plugin_name),
                                      TENON_BIND(plugin_version),
                                      TENON_BIND(plugin_path),
                                      TENON_BIND(plugin_is_loaded),
                                      TENON_BIND(plugin_process_id),
                                      TENON_BIND(plugin_types),
                                      TENON_BIND(plugin_reload),
                                      TENON_BIND(plugin_unload),
                                      TENON_BIND(plugin_holders),
                                      TENON_BIND(report_text),
                                      TENON_BIND(report_unmapped),
                                      TENON_BIND(report_holder),
                                      TENON_BIND(report_moved_by_type),
                                      TENON_BIND(report_change),
                                      TENON_BIND(report_pause_ns),
                                      TENON_BIND(report_longest_pause_ns),
                                      TENON_BIND(report_waited_ns),
                                      TENON_BIND(manifest_read),
                                      TENON_BIND(manifest_name),
                                      TENON_BIND(manifest_records),
                                      TENON_BIND(type_name),
                                      TENON_BIND(type_plugin),
                                      TENON_BIND(type_runtime),
                                      TENON_BIND(type_description),
                                      TENON_BIND(type_traits),
                                      TENON_BIND(type_is),
                                      TENON_BIND(type_ancestors),
                                      TENON_BIND(type_interfaces),
                                      TENON_BIND(type_members),
                                      TENON_BIND(type_singleton),
                                      TENON_BIND(type_create_from),
                                      TENON_BIND(object_type_name),
                                      TENON_BIND(object_members),
                                      TENON_BIND(object_set_text),
                                      TENON_BIND(object_start),
                                      TENON_BIND(object_stop),
                                      TENON_BIND(object_state),
                                      TENON_BIND(object_revive),
                                      TENON_BIND(object_is_remote),
                                      TENON_BIND(object_is_reachable),
                                      TENON_BIND(object_parent),
                                      TENON_BIND(object_path),
                                      TENON_BIND(object_resolve),
                                      TENON_BIND(object_add_child),
                                      TENON_BIND(object_unparent),
                                      TENON_BIND(object_queue),
                                      TENON_BIND(object_set_queue),
                                      TENON_BIND(weak_new),
                                      TENON_BIND(weak_lock),
                                      TENON_BIND(function_shape),
                                      TENON_BIND(connection_disconnect),
                                      TENON_BIND(connection_is_connected),
                                      TENON_BIND(connection_block),
                                      TENON_BIND(connection_unblock),
                                      TENON_BIND(dispatch_kind),
                                      TENON_BIND(queue_is_current),
                                      TENON_BIND(queue_submit),
                                      TENON_BIND(queue_drain),
                                      TENON_BIND(queue_descriptor),
                                      TENON_BIND(group_wait),
                                      TENON_BIND(source_cancel),
                                      TENON_BIND(server_address),
                                      TENON_BIND(remote_resolve),
                                      TENON_BIND(remote_manager),
                                      TENON_BIND(remote_is_connected),
                                      TENON_BIND(remote_close),
                                      TENON_BIND(shape_text),
                                      TENON_BIND(shape_kind_of),
                                      TENON_BIND(shape_name),
                                      TENON_BIND(shape_part),
                                      TENON_BIND(shape_label),
                                      TENON_BIND(shape_number),
                                      TENON_BIND(shape_length),
                                      TENON_BIND(shape_tick),
                                      TENON_BIND_OWN(type_create),
                                      TENON_BIND_OWN(runtime_reload),
                                      TENON_BIND_OWN(plugin_watch),
                                      TENON_BIND(plugin_wait_unmapped),
                                      TENON_BIND(plugin_revision),
                                      TENON_BIND_OWN(declared_member),
                                      TENON_BIND_OWN(object_get),
                                      TENON_BIND_OWN(object_set),
                                      TENON_BIND_OWN(object_emit),
                                      TENON_BIND_OWN(object_connect),
                                      TENON_BIND_OWN(object_call_async),
                                      TENON_BIND_OWN(object_is),
                                      TENON_BIND_OWN(queue_new),
                                      TENON_BIND_OWN(future_get),
                                      TENON_BIND_OWN(group_notify),
                                      TENON_BIND_OWN(server_new),
                                      TENON_BIND_OWN(remote_connect),
                                      TENON_BIND(shape_parse),
                                      TENON_BIND_OWN(shape_enumerator),
                                      TENON_BIND_OWN(call_by_name),
                                      TENON_BIND_OWN(function_of),
                                      TENON_BIND_OWN(as_object),
                                      TENON_BIND_OWN(round_trip),
                                      TENON_BIND_OWN(unbind_method),
                                      TENON_BIND_OWN(add_class),
                                      TENON_BIND_OWN(reported_exception),
                                      TENON_BIND_OWN(references),
                                      TENON_BIND_OWN(set_main_thread),
                                      TENON_BIND_OWN(has_foreign_callbacks),
                                      TENON_BIND_OWN(exit_python),
                                      {}};
    return functions;
}

Ref make_module() {
    static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                  "tenon._native",
                                  nullptr,
                                  -1,
                                  all_functions(),
                                  nullptr,
                                  nullptr,
                                  nullptr,
                                  nullptr};
    // Making a type may start the garbage collector, which must not find that type half made.
    anchor_type();
    bound_method_type();
    Ref module = Ref::adopt(PyModule_Create(&definition));
    for (PyTypeObject* each : {array_type(), handle_type(), object_type()})
        check(PyModule_AddType(module.get(), each));
    check(PyModule_AddObjectRef(module.get(), "hooks", hooks()));
    return module;
}

} // namespace
} // namespace tenon::python

PyMODINIT_FUNC
PyInit__native() { // NOLINT(*-reserved-identifier,*-identifier-naming): CPython chooses the name.
    return tenon::python::for_python(tenon::python::make_module);
}
