#include "host.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <tenon/remote.h>
#include <tenon/tenon.h>

static tn_runtime* runtime;
static tn_plugin* plugin;
static tn_object* objects[HOST_OBJECTS];
static const tn_slot* slots[HOST_OBJECTS];
static tn_error* error;

enum { TEXT_SIZE = 1024 };
static char pending[TEXT_SIZE];
static char heard[TEXT_SIZE];

__attribute__((format(printf, 2, 3))) static void append(char* text, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + strlen(text), TEXT_SIZE - strlen(text), format, arguments);
    va_end(arguments);
}

// What has been appended to `pending`, or the error.
static const char* answer(void) {
    static char given[TEXT_SIZE];
    given[0] = '\0';
    if (error)
        append(given, "error %d: %s", (int)tn_error_code(error), tn_error_message(error));
    else
        append(given, "%s", pending);
    tn_error_release(error);
    error = NULL;
    pending[0] = '\0';
    return given;
}

// Takes the value over.
static const char* answer_with(tn_value value) {
    tn_value text = tn_value_none();
    if (!error && tn_value_to_string(value, &text, &error) == TN_OK)
        append(pending, "%s", (const char*)text.as.data);
    tn_value_clear(&text);
    tn_value_clear(&value);
    return answer();
}

const char* host_load(const char* path, bool is_isolated) {
    if (tn_runtime_new(&runtime, &error) != TN_OK) return answer();
    if (is_isolated)
        tn_runtime_load_isolated(runtime, path, 0, &plugin, &error);
    else
        tn_runtime_load(runtime, path, 0, &plugin, &error);
    return answer();
}

const char* host_reload(const char* path) {
    tn_report* report = NULL;
    tn_plugin_reload(plugin, path, INT64_MAX, &report, &error);
    size_t moved = 0;
    for (size_t i = 0, count = 0; tn_report_moved_by_type(report, i, &count); ++i) moved += count;
    append(pending, "%zu", moved);
    tn_report_free(report);
    return answer();
}

const char* host_unload(void) {
    tn_report* report = NULL;
    tn_plugin_unload(plugin, &report, &error);
    append(pending, "%s", tn_report_text(report));
    tn_report_free(report);
    tn_plugin_release(plugin);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    return answer();
}

const char* host_types(const char* base) {
    const tn_type* const* types = NULL;
    if (tn_runtime_types(runtime, base, true, &types, &error) == TN_OK)
        for (const tn_type* const* each = types; *each; ++each)
            append(pending, "%s ", tn_type_name(*each));
    tn_list_free(types);
    return answer();
}

const char* host_create(int object, const char* type) {
    static const tn_view_method methods[] = {{"describe", "str()", 0}, {"add", "i64(i64)", 0}};
    static const tn_view_desc desc = {sizeof desc, "shop.Meter/1", methods, 2, sizeof *methods};
    const tn_view* view = NULL;
    if (tn_view_intern(&desc, &view, &error) == TN_OK)
        tn_type_create(tn_runtime_try_type(runtime, type), view, NULL, 0, &objects[object],
                       &slots[object], &error);
    return answer();
}

const char* host_release(int object) {
    tn_weak* weak = NULL;
    tn_weak_new(objects[object], &weak, &error);
    tn_object_release(objects[object]);
    tn_object* const survivor = tn_weak_lock(weak);
    tn_object_release(survivor);
    tn_weak_release(weak);
    return answer_with(tn_value_bool(survivor != NULL));
}

const char* host_is(int object, const char* type) {
    return answer_with(tn_value_bool(tn_object_cast_named(objects[object], type) != NULL));
}

const char* host_members(int object) {
    const tn_member_info* const* members = NULL;
    if (tn_object_members(objects[object], &members, &error) == TN_OK)
        for (const tn_member_info* const* each = members; *each; ++each)
            append(pending, "%s.%s %s; ", (*each)->origin, (*each)->name, (*each)->signature);
    tn_list_free(members);
    return answer();
}

const char* host_add(int object, int64_t times) {
    tn_frame* const frame = tn_enter(objects[object], &error);
    if (!frame) return answer();
    const tn_slot slot = slots[object][1];
    const int64_t total = ((int64_t (*)(void*, int64_t))slot.call)(
        (char*)objects[object]->state + slot.offset, times);
    error = tn_leave(frame);
    return answer_with(tn_value_int(total));
}

const char* host_describe(int object) {
    tn_frame* const frame = tn_enter(objects[object], &error);
    if (!frame) return answer();
    const tn_slot slot = slots[object][0];
    tn_value text = ((tn_value(*)(void*))slot.call)((char*)objects[object]->state + slot.offset);
    error = tn_leave_with(frame, &text);
    return answer_with(text);
}

const char* host_call(int object, const char* method, double argument) {
    const tn_value given = tn_value_float(argument);
    tn_value result = tn_value_none();
    tn_object_call(objects[object], method, &given, 1, &result, &error);
    return answer_with(result);
}

const char* host_get(int object, const char* property) {
    tn_value value = tn_value_none();
    tn_object_get(objects[object], property, &value, &error);
    return answer_with(value);
}

const char* host_set(int object, const char* property, const char* text) {
    tn_object_set_text(objects[object], property, text, &error);
    return answer();
}

const char* host_attach(int object, const char* name) {
    tn_object* root = NULL;
    tn_value path = tn_value_none();
    if (tn_runtime_root(runtime, &root, &error) == TN_OK &&
        tn_object_add_child(root, name, objects[object], NULL, &error) == TN_OK)
        tn_object_path(objects[object], &path, &error);
    tn_object_release(root);
    return answer_with(path);
}

const char* host_unparent(int object) {
    tn_object_unparent(objects[object]);
    return answer();
}

static void hear_name(void* log, tn_value name) {
    append(log, "%.*s ", (int)tn_value_size(name), (const char*)name.as.data);
}

static bool hear_total(void* log, int64_t total) {
    append(log, "%" PRId64 " ", total);
    return total % 2 == 0;
}

const char* host_connect(int object, const char* signal) {
    const bool is_notify = strcmp(signal, TN_SIGNAL_NOTIFY) == 0;
    tn_function_desc function = {.size = sizeof function,
                                 .call = is_notify ? (tn_fn)hear_name : (tn_fn)hear_total,
                                 .context = heard};
    tn_connection_desc connection = {.size = sizeof connection, .signal = signal};
    if (tn_shape_parse(is_notify ? "void(str)" : "bool(i64)", &function.shape, &error) == TN_OK &&
        tn_function_new(&tn_this_module, &function, &connection.handler, &error) == TN_OK)
        tn_object_connect(objects[object], &connection, NULL, &error);
    tn_object_release(connection.handler);
    return answer();
}

const char* host_heard(void) {
    append(pending, "%s", heard);
    heard[0] = '\0';
    return answer();
}
