#include "gobject.h"

struct _BenchCounter { // NOLINT(*-reserved-identifier): GObject's macros choose the name.
    GObject parent;
    int value;
};

// NOLINTNEXTLINE: the macro defines names and casts of its own.
G_DEFINE_TYPE(BenchCounter, bench_counter, G_TYPE_OBJECT)

int bench_counter_add(BenchCounter* self, int a, int b) {
    (void)self;
    return a + b;
}

static void get_value(GObject* self, guint id, GValue* value, GParamSpec* property) {
    (void)id, (void)property;
    g_value_set_int(value, ((BenchCounter*)self)->value);
}

static void bench_counter_class_init(BenchCounterClass* klass) {
    GObjectClass* const base = &klass->parent_class;
    base->get_property = get_value;
    g_object_class_install_property(
        base, 1, g_param_spec_int("value", NULL, NULL, 0, 9, 7, G_PARAM_READABLE));
}

static void bench_counter_init(BenchCounter* self) { self->value = 7; }
