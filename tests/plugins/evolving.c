// Two versions of a plugin that differ in every way that a comparison can find.
#include <tenon/tenon.h>

typedef struct State {
    int32_t first;
    int32_t second;
} State;

static void nothing(void) {}

TN_PLUGIN("evolving", "1");

// clang-format off
#if VERSION == 1
TN_NEEDS("base", "");
TN_EXPORT("Gone", TN_RELOADABLE());
TN_EXPORT("Reparented", TN_RELOADABLE());
TN_EXPORT("Lone", TN_RELOADABLE() TN_ON_SAVE(nothing));
TN_EXPORT("Base", TN_ABSTRACT() TN_RELOADABLE());
TN_EXPORT("Hoisted", TN_EXTENDS("Base") TN_RELOADABLE() TN_SIGNAL("rung", "void()"));
TN_EXPORT("Migrated", TN_RELOADABLE() TN_STATE(State) TN_FIELD("old", "i32", State, first)
          TN_FRESH(State, second));
TN_EXPORT("Changed", TN_RELOADABLE() TN_STATE(State) TN_IMPLEMENTS("Face/1") TN_METHOD("f", "void(i32)", nothing)
          TN_FIELD("a", "i32", State, first) TN_FIELD("b", "i32", State, second) TN_SIGNAL("s", "void()") TN_LINK("l", ""));
#else
TN_NEEDS("base", ">=2");
TN_EXPORT("New", TN_RELOADABLE() TN_ON_START(nothing) TN_ON_STOP(nothing) TN_IN_MANIFEST("extras"));
TN_EXPORT("Reparented", TN_EXTENDS("New") TN_RELOADABLE());
TN_EXPORT("Lone", TN_RELOADABLE() TN_SINGLETON());
TN_EXPORT("Base", TN_ABSTRACT() TN_RELOADABLE() TN_SIGNAL("rung", "void()"));
TN_EXPORT("Hoisted", TN_EXTENDS("Base"));
TN_EXPORT("Migrated", TN_RELOADABLE() TN_ON_RESTORE(nothing));
TN_EXPORT("Changed", TN_RELOADABLE() TN_STATE(State) TN_IMPLEMENTS("Face/1") TN_METHOD("f", "void(i64)", nothing)
          TN_FIELD("a", "f32", State, first) TN_PROPERTY("b", "i32") TN_GETTER(nothing) TN_WEAK_LINK("l", ""));
#endif
// clang-format on
