// Helpers in C. Version 2 has other results, version 3 other declarations, and version 4 is another
// plugin with the same names.
#include <tenon/tenon.h>

#include "journal.h"

#if VERSION == 4
TN_PLUGIN("rival", "1");
#else
TN_PLUGIN("maths", TN_DETAIL_QUOTE(VERSION));
#endif

#if VERSION == 3
static int64_t version(void) { return VERSION; }
TN_HELPER("maths.version", "i64()", version);
#else
static int version(void) { return VERSION; }
TN_HELPER("maths.version", "int() no_read_globals no_side_effects", version);

static void refuse(int code) { tn_raise(tn_error_new((tn_status)code, "refused in C")); }
TN_HELPER("maths.refuse", "noreturn(int)", refuse);
#endif

static int64_t report(int64_t number) {
    journal("report");
    return number + VERSION;
}
#if VERSION == 1
TN_HELPER("maths.report", "i64(i64) no_read_globals", report);
#else
TN_HELPER("maths.report", "i64(i64)", report);
#endif

// The init hook alone sees the names that are about to be published.
static void init(void) {
    tn_helper* own = NULL;
    tn_value seen = tn_value_none();
    if (tn_runtime_helper(tn_runtime_current(), "maths.version", NULL, &own, NULL) != TN_OK) return;
    tn_helper_call(own, NULL, 0, &seen, NULL);
    tn_helper_release(own);
    journal(seen.as.i == VERSION ? "init sees its own" : "init sees another");
}
TN_PLUGIN_INIT(init);
