// Takes the place of libtenon-remote in a host that isolates no plugin.
#include <stdlib.h>

#include <tenon/remote.h>

tn_status tn_runtime_load_isolated(tn_runtime* runtime, const char* path, int64_t timeout_ns,
                                   tn_plugin** plugin, tn_error** error) {
    (void)runtime, (void)path, (void)timeout_ns, (void)plugin, (void)error;
    abort();
}
