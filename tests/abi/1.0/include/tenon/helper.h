// Helpers: plain functions of a host or a plugin, declared once for dynamic calls and for generated
// code. TN_HELPER in define.h exports one. Any thread may call these while it holds a reference.
#pragma once

#include <tenon/export.h>
#include <tenon/plugin.h>
#include <tenon/scalar.h>

TN_BEGIN_C

// What a helper promises. A signature is followed by their names, in lower case and without the
// prefix: "u64(env, u64) no_read_globals". Globals are those of code_cache.h.
#define TN_HELPER_NO_WRITE_GLOBALS 1u
#define TN_HELPER_NO_READ_GLOBALS 2u // Implies the first.
#define TN_HELPER_NO_SIDE_EFFECTS 4u // It changes nothing and never raises. Implies the first.
#define TN_HELPER_NO_RETURN 8u       // It always raises. The same as the result `noreturn`.

typedef struct tn_helper_desc {
    size_t size; // sizeof(tn_helper_desc)
    const char* name;
    const char* signature;
    tn_fn call;     // Lets no exception out. To fail, it calls tn_raise and returns anything.
    tn_fn function; // What tn_runtime_helper_of knows it by. Null for `call`.
} tn_helper_desc;

// As tn_registrar_add and tn_runtime_add_type are for a type.
TN_API void tn_registrar_add_helper(tn_registrar* registrar,
                                    const tn_helper_desc* desc) TN_NOEXCEPT;
TN_API tn_status tn_runtime_add_helper(tn_runtime* runtime, tn_module* module,
                                       const tn_helper_desc* desc, tn_error** error) TN_NOEXCEPT;

// Counted. It keeps no plugin mapped: using it fails while its plugin is not there.
typedef struct tn_helper tn_helper;

// A helper of the host, or of a plugin that is loaded or in the catalogue; its first use loads that
// one. The handle follows reloads. Unless `signature` is null, a helper whose types are not those
// is TN_MISMATCH, now and after each reload; that check is a use. TN_NOT_FOUND, or TN_AMBIGUOUS if
// two plugins use the name.
TN_API tn_status tn_runtime_helper(tn_runtime* runtime, const char* name, const char* signature,
                                   tn_helper** helper, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_helper(const tn_plugin* plugin, const char* name, const char* signature,
                                  tn_helper** helper, tn_error** error) TN_NOEXCEPT;

// The helper that was declared with this function. The handle means that very code, whatever
// replaces it.
TN_API tn_status tn_runtime_helper_of(tn_runtime* runtime, tn_fn function, tn_helper** helper,
                                      tn_error** error) TN_NOEXCEPT;

TN_API tn_helper* tn_helper_retain(tn_helper* helper) TN_NOEXCEPT;
TN_API void tn_helper_release(tn_helper* helper) TN_NOEXCEPT; // Both ignore null.

// Converts the arguments, calls it and gives its owned result. `result` may be null.
TN_API tn_status tn_helper_call(const tn_helper* helper, const tn_value* arguments, size_t count,
                                tn_value* result, tn_error** error) TN_NOEXCEPT;

// The code that a helper has at one moment. It keeps its plugin mapped until it is unpinned.
typedef struct tn_helper_code {
    size_t size; // sizeof(tn_helper_code) in the runtime
    const char* name;
    const char* plugin;    // Its name; empty for the host.
    const char* signature; // Without aliases or flags.
    const tn_prototype* prototype;
    uint32_t flags;    // With those that they imply.
    tn_fn call;        // Only between tn_helper_enter and tn_leave.
    const void* owner; // Entering one helper enters all that have the same owner.
} tn_helper_code;

// Give `code` to tn_helper_unpin. All that it points to lives until then.
TN_API tn_status tn_helper_pin(const tn_helper* helper, const tn_helper_code** code,
                               tn_error** error) TN_NOEXCEPT;
TN_API void tn_helper_unpin(const tn_helper_code* code) TN_NOEXCEPT; // Ignores null.

// Like tn_enter.
TN_API tn_frame* tn_helper_enter(const tn_helper_code* code, tn_error** error) TN_NOEXCEPT;

// Whether its plugin has had new code since it was pinned. No reload changes the answer between
// tn_helper_enter and tn_leave.
TN_API bool tn_helper_is_stale(const tn_helper_code* code) TN_NOEXCEPT;

TN_END_C
