// The C API alone: a C++ plugin, and a type written in C.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/tenon.h>

static tn_error* error;

static void check(bool holds, int line) {
    if (holds) return;
    fprintf(stderr, "line %d failed: %s\n", line, tn_error_message(error));
    abort();
}

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == TN_OK)

static bool failed_with(tn_status code, const char* text) {
    const bool fits = tn_error_code(error) == code && strstr(tn_error_message(error), text);
    if (!fits) return false;
    tn_error_release(error);
    error = NULL;
    return true;
}

static bool is_text(tn_value value, const char* text) {
    const bool same = tn_value_kind(value) == TN_KIND_STRING && strcmp(value.as.data, text) == 0;
    tn_value_clear(&value);
    return same;
}

static int64_t add(tn_object* object, const tn_slot* slot, int64_t times) {
    tn_frame* const frame = tn_enter(object, &error);
    CHECK(frame);
    const int64_t sum =
        ((int64_t (*)(void*, int64_t))slot->call)((char*)object->state + slot->offset, times);
    error = tn_leave(frame);
    return sum;
}

static void use_a_plugin(tn_runtime* runtime) {
    const tn_view_method method = {"add", "i64(i64)", 0};
    const tn_view_desc desc = {sizeof desc, "demo.Counter/1", &method, 1, sizeof method};
    const tn_setting step = {"step", tn_value_int(2)};
    tn_plugin* plugin = NULL;
    const tn_view* view = NULL;
    const tn_type* type = NULL;
    tn_object* tally = NULL;
    const tn_slot* slots = NULL;
    tn_value text;

    OK(tn_runtime_load(runtime, PLUGIN_DIRECTORY "/libtally1.so", 0, &plugin, &error));
    OK(tn_view_intern(&desc, &view, &error));
    OK(tn_runtime_type(runtime, "demo.Tally", &type, &error));
    OK(tn_type_create(type, view, &step, 1, &tally, &slots, &error));
    CHECK(add(tally, slots, 20) == 40 && !error);
    OK(tn_plugin_reload(plugin, PLUGIN_DIRECTORY "/libtally2.so", INT64_MAX, NULL, &error));
    CHECK(add(tally, slots, 1) == 42 && !error);
    OK(tn_object_call(tally, "describe", NULL, 0, &text, &error));
    CHECK(is_text(text, "2.0.0 counts 42"));
    add(tally, slots, -1);
    CHECK(failed_with(TN_FAILED, "times is negative"));

    OK(tn_plugin_unload(plugin, NULL, &error));
    CHECK(!tn_plugin_wait_unmapped(plugin, 0));
    tn_object_release(tally);
    CHECK(tn_plugin_wait_unmapped(plugin, 0));
    tn_plugin_release(plugin);
}

typedef struct Pair {
    int8_t small;
    double large;
} Pair;

static Pair scale(void* state, Pair pair, float by, bool negate) {
    if (by == 0) tn_raise(tn_error_new(TN_OUT_OF_RANGE, "by is zero"));
    pair.small = (int8_t)(pair.small + *(int8_t*)state);
    pair.large *= negate ? -by : by;
    return pair;
}

static tn_value greet(void* state) {
    (void)state;
    return tn_value_string("hello, world", 5);
}

static int8_t get_offset(void* state) { return *(int8_t*)state; }
static void set_offset(void* state, int8_t offset) { *(int8_t*)state = offset; }

#define PAIR "struct<c.Pair>{small: i8, large: f64}"

// clang-format off
TN_EXPORT("c.Scaler",
          TN_STATE(int8_t)
          TN_OWN_METHOD("scale", PAIR "(" PAIR ", f32, bool)", scale)
          TN_OWN_METHOD("greet", "str()", greet)
          TN_PROPERTY("offset", "i8") TN_GETTER(get_offset) TN_SETTER(set_offset));
// clang-format on

static void use_a_c_type(tn_runtime* runtime) {
    const Pair pair = {1, 2.5};
    const tn_type* type = NULL;
    tn_object* scaler = NULL;
    tn_shape shape = 0;
    tn_value result;
    tn_value text;

    OK(tn_runtime_type(runtime, "c.Scaler", &type, &error));
    OK(tn_type_create(type, NULL, NULL, 0, &scaler, NULL, &error));
    OK(tn_object_set(scaler, "offset", tn_value_int(-7), &error));
    OK(tn_object_get(scaler, "offset", &result, &error));
    CHECK(tn_value_kind(result) == TN_KIND_INT && result.as.i == -7);
    OK(tn_object_call(scaler, "greet", NULL, 0, &result, &error));
    CHECK(is_text(result, "hello"));

    OK(tn_shape_parse(PAIR, &shape, &error));
    tn_value arguments[] = {tn_value_struct(shape, &pair), tn_value_int(2), tn_value_bool(true)};
    OK(tn_object_call(scaler, "scale", arguments, 3, &result, &error));
    OK(tn_value_to_string(result, &text, &error));
    CHECK(is_text(text, "c.Pair{small: -6, large: -5}"));
    tn_value_clear(&result);
    arguments[1] = tn_value_float(0);
    tn_object_call(scaler, "scale", arguments, 3, &result, &error);
    CHECK(failed_with(TN_OUT_OF_RANGE, "by is zero"));

    tn_object_call(NULL, "scale", arguments, 3, &result, &error);
    CHECK(failed_with(TN_INVALID_ARGUMENT, "the object is null"));
    tn_object_release(scaler);
}

int main(void) {
    tn_runtime* runtime = NULL;
    OK(tn_runtime_new(&runtime, &error));
    use_a_plugin(runtime);
    use_a_c_type(runtime);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
}
