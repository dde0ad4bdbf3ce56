// Queues, groups, sources and futures from C alone.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/tenon.h>

static void check(bool holds, int line) {
    if (holds) return;
    fprintf(stderr, "line %d does not hold\n", line);
    abort();
}
#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == TN_OK)

static int total = 0;
static int destroyed = 0;

static void add(void* amount) { total += *(int*)amount; }
static void add_index(void* unused, size_t index) {
    (void)unused;
    total += (int)index;
}
static void count_destruction(void* unused) {
    (void)unused;
    ++destroyed;
}
static void refuse(void* unused) {
    (void)unused;
    tn_raise(tn_error_new(TN_FAILED, "refused"));
}
static void on_data(void* semaphore, uint64_t data) {
    total += (int)data;
    OK(tn_semaphore_signal(semaphore, NULL, NULL));
}
static int32_t get_total(void* unused) {
    (void)unused;
    return total;
}

static tn_object* function(const char* signature, tn_fn call, void* context) {
    tn_function_desc desc = {.size = sizeof desc, .call = call, .context = context};
    tn_object* made = NULL;
    OK(tn_shape_parse(signature, &desc.shape, NULL));
    OK(tn_function_new(&tn_this_module, &desc, &made, NULL));
    return made;
}

static void use_tasks(tn_runtime* runtime, tn_object* queue) {
    int one = 1;
    tn_task_desc task = {
        .size = sizeof task, .run = add, .destroy = count_destruction, .context = &one};
    OK(tn_group_new(runtime, &task.group, NULL));
    for (int i = 0; i < 9; ++i) OK(tn_queue_async(queue, &task, NULL));
    OK(tn_queue_after(queue, 1000, &task, NULL));
    CHECK(tn_queue_async(task.group, &task, NULL) == TN_WRONG_TYPE);
    bool finished = false;
    OK(tn_group_wait(task.group, TN_FOREVER, &finished, NULL));
    CHECK(finished && total == 10 && destroyed == 10);
    tn_object_release(task.group);

    tn_once once = {0};
    for (int i = 0; i < 2; ++i) OK(tn_once_run(&once, add, &one, NULL));
    OK(tn_queue_apply(queue, 4, add_index, NULL, NULL));
    CHECK(total == 17);

    tn_error* error = NULL;
    CHECK(tn_queue_sync(queue, 0, refuse, NULL, &error) == TN_FAILED);
    CHECK(strcmp(tn_error_message(error), "refused") == 0);
    tn_error_release(error);
}

static void use_source(tn_runtime* runtime, tn_object* queue) {
    tn_object* semaphore = NULL;
    tn_object* source = NULL;
    OK(tn_semaphore_new(runtime, 0, &semaphore, NULL));
    OK(tn_source_new(queue,
                     &(tn_source_desc){.size = sizeof(tn_source_desc), .kind = TN_SOURCE_ADD},
                     &source, NULL));
    tn_object* const handler = function("void(u64)", (tn_fn)on_data, semaphore);
    OK(tn_source_on_event(source, handler, NULL));
    tn_object_release(handler);
    OK(tn_source_merge(source, 25, NULL));
    OK(tn_dispatch_activate(source, NULL));
    bool taken = false;
    OK(tn_semaphore_wait(semaphore, TN_FOREVER, &taken, NULL));
    tn_object_release(source);
    tn_object_release(semaphore);
}

int main(void) {
    tn_runtime* runtime = NULL;
    tn_object* queue = NULL;
    OK(tn_runtime_new(&runtime, NULL));
    OK(tn_queue_new(runtime, &(tn_queue_desc){.size = sizeof(tn_queue_desc), .label = "work"},
                    &queue, NULL));
    use_tasks(runtime, queue);
    use_source(runtime, queue);

    tn_object* const getter = function("i32()", (tn_fn)get_total, NULL);
    tn_object* future = NULL;
    tn_value result = tn_value_none();
    OK(tn_queue_submit(queue, getter, &future, NULL));
    OK(tn_future_get(future, &result, NULL));
    CHECK(result.as.i == 42);

    tn_object_release(future);
    tn_object_release(getter);
    tn_object_release(queue);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    return 0;
}
