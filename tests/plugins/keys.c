// Has helpers that a library would call back.
#include <setjmp.h>

#include <tenon/tenon.h>

#include "journal.h"

static int32_t press(int32_t key, double force) {
    if (key < 0) tn_raise(tn_error_new(TN_OUT_OF_RANGE, "there is no such key"));
    journal("pressed");
    return 100 * VERSION + key + (int32_t)force;
}

static void escape(jmp_buf* place) { longjmp(*place, VERSION); }

TN_PLUGIN("keys", "1");
TN_HELPER("keys.press", "i32(i32, f64)", press);
#if VERSION < 3
TN_HELPER("keys.escape", "void(ptr)", escape);
#else
TN_HELPER("keys.leave", "void(ptr)", escape);
#endif
