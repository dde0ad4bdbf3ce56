#include <tenon/tenon.h>

int neighbour_version(void);

static int32_t version(void* state) {
    (void)state;
    const int own = VERSION;
    return 10 * own + neighbour_version(); // The debugger's test stops here.
}

TN_PLUGIN("with_neighbour", "1");
TN_EXPORT("test.Thing", TN_OWN_METHOD("version", "i32()", version) TN_RELOADABLE());
TN_CLEANS_UP();
