// Helpers: plain functions of a host or a plugin that both dynamic calls and generated code can
// call. Export a helper with TN_HELPER from define.h. Any thread that holds a reference may call
// these functions.
#pragma once

#include <tenon/export.h>
#include <tenon/plugin.h>
#include <tenon/scalar.h>

TN_BEGIN_C

// These flags are promises about what a helper does, which let generated code do less work around a
// call. Write them after the signature, in lower case and without the prefix: "u64(env, u64)
// no_read_globals". "Globals" are the variables declared with tn_code_cache_add_global.
#define TN_HELPER_NO_WRITE_GLOBALS 1u
#define TN_HELPER_NO_READ_GLOBALS 2u // Implies NO_WRITE_GLOBALS.
// The helper changes nothing and never raises an error. Implies NO_WRITE_GLOBALS.
#define TN_HELPER_NO_SIDE_EFFECTS 4u
// The helper always raises an error. The result type `noreturn` means the same.
#define TN_HELPER_NO_RETURN 8u

typedef struct tn_helper_desc {
    size_t size; // sizeof(tn_helper_desc)
    const char* name;
    const char* signature;
    // The code to call. It must not throw; to fail, it calls tn_raise and returns any value.
    tn_fn call;
    // The address under which tn_runtime_helper_of finds the helper, such as that of the function
    // that `call` wraps. If null, `call` is used.
    tn_fn function;
} tn_helper_desc;

// These add a helper, copying `desc`. Call tn_registrar_add_helper from an export function
// (tn_export::run). tn_runtime_add_helper adds a helper of the host to one runtime only.
TN_API void tn_registrar_add_helper(tn_registrar* registrar,
                                    const tn_helper_desc* desc) TN_NOEXCEPT;
TN_API tn_status tn_runtime_add_helper(tn_runtime* runtime, tn_module* module,
                                       const tn_helper_desc* desc, tn_error** error) TN_NOEXCEPT;

// A reference-counted handle to a helper. It does not keep the helper's plugin mapped, so using it
// fails while that plugin is unavailable.
typedef struct tn_helper tn_helper;

// These find a helper by name: in the host and all loaded or scanned plugins, or in one plugin. The
// first use of the helper loads its plugin, and the handle follows reloads. They return
// TN_NOT_FOUND, or TN_AMBIGUOUS if two plugins use the name.
//
// Unless `signature` is null, the helper must have those argument and result types, now and after
// each reload, or the result is TN_MISMATCH. Checking the signature loads the helper's plugin.
TN_API tn_status tn_runtime_helper(tn_runtime* runtime, const char* name, const char* signature,
                                   tn_helper** helper, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_plugin_helper(const tn_plugin* plugin, const char* name, const char* signature,
                                  tn_helper** helper, tn_error** error) TN_NOEXCEPT;

// Finds the helper that was declared with `function`. The handle keeps referring to that exact
// code, even after a reload has replaced it.
TN_API tn_status tn_runtime_helper_of(tn_runtime* runtime, tn_fn function, tn_helper** helper,
                                      tn_error** error) TN_NOEXCEPT;

TN_API tn_helper* tn_helper_retain(tn_helper* helper) TN_NOEXCEPT;
TN_API void tn_helper_release(tn_helper* helper) TN_NOEXCEPT; // Retain and release ignore null.

// Converts the arguments and calls the helper. Unless `result` is null, it receives an owned value.
TN_API tn_status tn_helper_call(const tn_helper* helper, const tn_value* arguments, size_t count,
                                tn_value* result, tn_error** error) TN_NOEXCEPT;

// Gives a C function pointer of the helper's type, for a library to call back. The pointer is the
// same for every version of the helper, and is valid until the process ends. Since ABI 1.1.
//
// A call through it runs the helper's current code, as a method is run: it waits during a reload,
// and a reload waits for it. The helper may leave by longjmp, as Lua's errors do. If it raises an
// error or throws a std::exception, the runtime's error handler gets that, and the call returns
// zero. The call also returns zero while the plugin is unloaded, and if the helper is gone or has
// another signature, which the error handler is told once.
TN_API tn_status tn_helper_callback(const tn_helper* helper, tn_fn* pointer,
                                    tn_error** error) TN_NOEXCEPT;

// One version of a helper's code, from tn_helper_pin. Its plugin stays mapped until
// tn_helper_unpin.
typedef struct tn_helper_code {
    size_t size; // sizeof(tn_helper_code) in the runtime
    const char* name;
    const char* plugin;    // The plugin's name; empty for a helper of the host.
    const char* signature; // In canonical form, without type aliases or flags.
    const tn_prototype* prototype;
    uint32_t flags; // TN_HELPER_ flags, including the implied flags.
    tn_fn call;     // Call it only between tn_helper_enter and tn_leave.
    // Identifies the loaded code that contains the helper. After one tn_helper_enter, you may call
    // every helper that has the same `owner`.
    const void* owner;
} tn_helper_code;

// Gets the helper's current code, and keeps it mapped. `code` and all that it points to stay valid
// until you pass `code` to tn_helper_unpin.
TN_API tn_status tn_helper_pin(const tn_helper* helper, const tn_helper_code** code,
                               tn_error** error) TN_NOEXCEPT;
TN_API void tn_helper_unpin(const tn_helper_code* code) TN_NOEXCEPT; // Ignores null.

// Begins a call of the helper, as tn_enter does for an object. End the call with tn_leave.
TN_API tn_frame* tn_helper_enter(const tn_helper_code* code, tn_error** error) TN_NOEXCEPT;

// Returns true if the helper's plugin has been given new code, as by a reload, since tn_helper_pin
// returned `code`. No reload can change the answer between tn_helper_enter and tn_leave.
TN_API bool tn_helper_is_stale(const tn_helper_code* code) TN_NOEXCEPT;

TN_END_C
