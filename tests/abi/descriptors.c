// Gives the libraries every descriptor that they take, and sees each used. With the headers of
// later.py, each also has fields and flags that the libraries do not know.
// Usage: descriptors DIRECTORY, which holds libmeter_c.so
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/jit.h>
#include <tenon/remote.h>
#include <unistd.h>

#ifndef LATER_FIELDS
#define LATER_FIELDS
#define LATER_FLAG 0U
#endif

#define DESC(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__, LATER_FIELDS})

static tn_error* error;
static tn_runtime* runtime;

static void check(bool holds, int line) {
    if (holds) return;
    fprintf(stderr, "line %d does not hold: %s\n", line, error ? tn_error_message(error) : "");
    abort();
}
#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == TN_OK)

static int64_t twice(void* state, int64_t number) {
    (void)state;
    return 2 * number;
}
static int64_t negate(int64_t number) { return -number; }
static void count(void* counter) { ++*(int*)counter; }
static void* share(const void* data) { return (void*)data; }

static void export_helper(tn_registrar* registrar) {
    tn_registrar_add_helper(registrar, DESC(tn_helper_desc, .name = "exported",
                                            .signature = "i64(i64)", .call = (tn_fn)llabs));
}

static void use_types(tn_object** object) {
    const tn_type* type = NULL;
    const tn_member members[] = {
        {.kind = TN_MEMBER_INTERFACE, .name = "t.Doubler/1", LATER_FIELDS},
        {.kind = LATER_FLAG, .name = "later", .text = "?", .call = (tn_fn)count, LATER_FIELDS},
        {.kind = TN_MEMBER_METHOD, .name = "twice", .text = "i64(i64)", .call = (tn_fn)twice}};
    OK(tn_runtime_add_type(runtime, NULL,
                           DESC(tn_type_desc, .name = "t.Thing", .members = &members[1],
                                .member_count = 1, .member_size = sizeof *members),
                           &type, &error));
    OK(tn_type_add_interface(
        type, NULL,
        DESC(tn_type_desc, .members = members, .member_count = 3, .member_size = sizeof *members),
        &error));

    const tn_view* view = NULL;
    const tn_slot* slots = NULL;
    const tn_view_method methods[] = {
        {"absent", "void()", TN_METHOD_OPTIONAL | LATER_FLAG, LATER_FIELDS},
        {"twice", "i64(i64)", LATER_FLAG, LATER_FIELDS}};
    OK(tn_view_intern(DESC(tn_view_desc, .interface_name = "t.Doubler/1", .methods = methods,
                           .method_count = 2, .method_size = sizeof *methods),
                      &view, &error));
    OK(tn_class_loader_type(DESC(tn_class_loader, .runtime = runtime, .view = view), "t.Thing",
                            &type, &error));
    OK(tn_type_create(type, view, NULL, 0, object, &slots, &error));
    CHECK(!slots[0].call && slots[1].call == (tn_fn)twice);
}

static void use_object(tn_object* object) {
    static int notices;
    tn_shape shape = 0;
    tn_object* handler = NULL;
    OK(tn_shape_parse("void()", &shape, &error));
    OK(tn_function_new(NULL,
                       DESC(tn_function_desc, .shape = shape, .flags = LATER_FLAG,
                            .call = (tn_fn)count, .context = &notices),
                       &handler, &error));
    OK(tn_object_connect(object,
                         DESC(tn_connection_desc, .signal = TN_SIGNAL_NOTIFY, .flags = LATER_FLAG,
                              .handler = handler),
                         NULL, &error));
    tn_object_release(handler);

    tn_value value;
    OK(tn_object_add_property(
        object, DESC(tn_property_desc, .name = "n", .signature = "i64", .value = tn_value_int(7)),
        &error));
    OK(tn_object_get(object, "n", &value, &error));
    OK(tn_object_add_link(object, DESC(tn_link_desc, .name = "peer", .weak = true), NULL, &error));
    OK(tn_object_notify(object, "peer", &error));
    CHECK(value.as.i == 7 && notices == 1);
}

static void use_box(void) {
    int freed = 0;
    tn_object* box = NULL;
    OK(tn_boxed_new(NULL, DESC(tn_boxed_desc, .name = "t.Box", .copy = share, .free = count),
                    TN_BOX_COPY, &freed, &box, &error));
    tn_object_release(box);
    CHECK(freed == 1);
}

static void use_dispatch(void) {
    int runs = 0;
    tn_object* queue = NULL;
    tn_object* source = NULL;
    OK(tn_queue_new(runtime, DESC(tn_queue_desc, .label = "work", .flags = LATER_FLAG), &queue,
                    &error));
    OK(tn_queue_async(
        queue, DESC(tn_task_desc, .flags = LATER_FLAG, .run = count, .context = &runs), &error));
    OK(tn_queue_sync(queue, LATER_FLAG, count, &runs, &error));
    CHECK(runs == 2 && strcmp(tn_queue_label(queue), "work") == 0);
    OK(tn_source_new(queue, DESC(tn_source_desc, .kind = TN_SOURCE_ADD), &source, &error));
    OK(tn_source_merge(source, 1, &error));
    OK(tn_source_cancel(source, &error));
    tn_object_release(source);
    tn_object_release(queue);
}

static void use_method_source(tn_object* object) {
    tn_object* queue = NULL;
    tn_object* source = NULL;
    OK(tn_queue_new(runtime, DESC(tn_queue_desc, .label = "events"), &queue, &error));
    OK(tn_source_new(queue, DESC(tn_source_desc, .kind = TN_SOURCE_ADD), &source, &error));
    const tn_method_desc* const method = DESC(tn_method_desc, .object = object, .name = "twice");
    CHECK(tn_source_on_event_method(source, method, NULL) == TN_WRONG_TYPE);
    CHECK(tn_queue_after_method(queue, 0, DESC(tn_method_desc, .object = object, .name = "absent"),
                                NULL) == TN_NOT_FOUND);
    OK(tn_source_cancel(source, &error));
    tn_object_release(source);
    tn_object_release(queue);
}

static void use_plugin(const char* directory) {
    char path[4096];
    snprintf(path, sizeof path, "%s/libmeter_c.so", directory);
    const tn_type* type = NULL;
    OK(tn_runtime_scan(runtime, directory, NULL, &error));
    OK(tn_runtime_type(runtime, "shop.Loud", &type, &error));
    CHECK(tn_type_is(type, "shop.Meter/1"));

    tn_plugin* plugin = NULL;
    tn_object* source = NULL;
    OK(tn_runtime_load(runtime, path, LATER_FLAG, &plugin, &error));
    OK(tn_plugin_watch(plugin, DESC(tn_watch_desc, .timeout_ns = TN_FOREVER), &source, &error));
    OK(tn_source_cancel(source, &error));
    tn_object_release(source);
    tn_plugin_release(plugin);
}

static void use_calls(void) {
    const tn_value argument = tn_value_int(-3);
    tn_value result;
    tn_helper* helper = NULL;
    OK(tn_runtime_add_helper(
        runtime, NULL,
        DESC(tn_helper_desc, .name = "added", .signature = "i64(i64)", .call = (tn_fn)negate),
        &error));
    for (int i = 0; i < 2; ++i) {
        OK(tn_runtime_helper(runtime, i ? "added" : "exported", NULL, &helper, &error));
        OK(tn_helper_call(helper, &argument, 1, &result, &error));
        CHECK(result.as.i == 3);
        tn_helper_release(helper);
    }

    tn_library* library = NULL;
    tn_foreign* foreign = NULL;
    OK(tn_library_load("libc.so.6", LATER_FLAG, &library, &error));
    OK(tn_foreign_new(DESC(tn_foreign_desc, .signature = "i64 llabs(i64)", .library = library),
                      &foreign, &error));
    OK(tn_foreign_call(foreign, &argument, 1, &result, &error));
    CHECK(result.as.i == 3);
    tn_foreign_release(foreign);
    tn_library_release(library);

    const tn_scalar scalar = TN_SCALAR_I64;
    tn_invoker thunk = NULL;
    OK(tn_jit_thunk(DESC(tn_prototype, .result = scalar, .count = 1, .arguments = &scalar), &thunk,
                    &error));
    CHECK(!thunk || thunk((tn_fn)negate, NULL, &argument).as.i == 3);
}

static void use_code(void) {
    tn_code_cache* cache = NULL;
    tn_ir* ir = NULL;
    tn_operand global;
    tn_operand label;
    OK(tn_code_cache_new(sizeof(int64_t), LATER_FLAG, &cache, &error));
    OK(tn_code_cache_add_global(cache, "n", TN_SCALAR_I64, 0, LATER_FLAG, &global, &error));
    OK(tn_ir_new(cache, &ir, &error));
    OK(tn_ir_label(ir, LATER_FLAG, &label, &error));
    OK(tn_ir_emit(ir, TN_OP_LABEL, TN_OPERANDS(label), &error));
    OK(tn_ir_emit(ir, TN_OP_EXIT, TN_OPERANDS(global), &error));
    OK(tn_code_cache_compile(cache, 0, ir, &error));

    int64_t env = 42;
    tn_exit exit;
    OK(tn_code_cache_run(cache, 0, &env, &exit, &error));
    CHECK(exit.value == 42);
    tn_ir_free(ir);
    tn_code_cache_free(cache);
}

static void use_server(void) {
    char address[64];
    snprintf(address, sizeof address, "unix:descriptors-%d.socket", (int)getpid());
    tn_server* server = NULL;
    OK(tn_server_new(runtime, address, DESC(tn_server_desc, .timeout_ns = 0), &server, &error));
    tn_object* queue = NULL;
    OK(tn_runtime_main_queue(runtime, &queue, &error));
    OK(tn_queue_drain(queue, 0, NULL, &error));
    tn_object_release(queue);
    tn_remote* remote = NULL;
    OK(tn_remote_connect(runtime, address, DESC(tn_remote_desc, .timeout_ns = 0), &remote, &error));
    tn_object* root = NULL;
    OK(tn_remote_resolve(remote, "/", &root, &error));
    CHECK(tn_object_is_remote(root));
    tn_object_release(root);
    tn_remote_release(remote);
    tn_server_free(server);
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    static tn_export entry;
    entry = *DESC(tn_export, .run = export_helper);
    tn_export_queue(NULL, &entry);
    OK(tn_runtime_new(&runtime, &error));

    tn_object* object = NULL;
    use_types(&object);
    use_object(object);
    use_method_source(object);
    tn_object_release(object);
    use_box();
    use_dispatch();
    use_plugin(argv[1]);
    use_calls();
    use_code();
    use_server();
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    return 0;
}
