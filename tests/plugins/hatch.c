// Implements the interfaces of latch.c and bolt.cpp, and declares none of their signals.
#include <stdio.h>

#include <tenon/tenon.h>

static int32_t add_to_default(void* state) {
    (void)state;
    tn_value inherited = tn_value_none();
    tn_error* error = NULL;
    if (tn_emission_chain_up(&inherited, &error)) tn_raise(error);
    return 100 * VERSION + (int32_t)inherited.as.i;
}

static void click(void* state) {
    (void)state;
    tn_error* error = NULL;
    if (tn_object_emit(tn_object_self(), "clicked", NULL, NULL, 0, NULL, &error)) tn_raise(error);
}

static void creak(void* state) {
    (void)state;
    puts("creak");
}

static int32_t weight(void* state) {
    (void)state;
    return 10 * VERSION;
}

TN_PLUGIN("hatch", "1");

// clang-format off
TN_EXPORT("door.Hatch",
          TN_RELOADABLE()
          TN_IMPLEMENTS("door.Latch/1")
          TN_LAST_HANDLER("asked", "i32()", add_to_default)
          TN_OWN_METHOD("creak", "void()", creak));
TN_EXPORT("door.Button",
          TN_RELOADABLE()
          TN_IMPLEMENTS("door.Clicker/1")
          TN_OWN_METHOD("click", "void()", click));
TN_EXPORT("door.Bar",
          TN_RELOADABLE()
          TN_IMPLEMENTS("door.Bolt/1")
          TN_METHOD("weight", "i32()", weight));
// clang-format on
