// Declares two interfaces with signals. Only the first has any code.
#include <tenon/tenon.h>

#include "journal.h"

#define QUOTE(number) #number
#define TEXT(number) QUOTE(number)

static int32_t version(void* state) {
    (void)state;
    return VERSION;
}

static bool sum(tn_value* total, tn_value result) {
    *total = tn_value_int(total->as.i + result.as.i);
    return true;
}

static void note(tn_table* table, void* event) {
    (void)table;
    journal(event);
}

TN_PLUGIN("latch", TEXT(VERSION));

// clang-format off
#if VERSION == 1
#define NEW_SIGNAL
#else
#define NEW_SIGNAL TN_SIGNAL("jammed", "void()")
#endif
#if VERSION == 3
#define OLD_SIGNAL
#else
#define OLD_SIGNAL TN_SIGNAL("clicked", "void()")
#endif

TN_EXPORT("door.Latch/1",
          TN_EXTENDS(TN_TYPE_INTERFACE)
          TN_CLASS_INIT(note, "init " TEXT(VERSION)) TN_CLASS_FINI(note, "fini " TEXT(VERSION))
          TN_OWN_METHOD("version", "i32()", version)
          TN_SIGNAL("asked", "i32()") TN_ACCUMULATOR(sum)
          TN_LAST_HANDLER("asked", "i32()", version));
TN_EXPORT("door.Clicker/1", TN_EXTENDS(TN_TYPE_INTERFACE) OLD_SIGNAL NEW_SIGNAL);
TN_EXPORT("door.Lock/1", TN_EXTENDS(TN_TYPE_INTERFACE) TN_PREREQUISITE("door.Latch/1"));
TN_EXPORT("door.Safe/1", TN_EXTENDS(TN_TYPE_INTERFACE) TN_PREREQUISITE("door.Lock/1"));
// clang-format on
