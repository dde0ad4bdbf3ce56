// Runtimes, and their type names. Any thread may call these.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

// A runtime owns type names, loaded plugins and a tree of objects. Whatever it made may outlive it.
// The caller closes it, then releases it. Making one runs the host's exports, and fails if one
// does.
TN_API tn_status tn_runtime_new(tn_runtime** runtime, tn_error** error) TN_NOEXCEPT;

// Releases the tree, unloads every plugin and withdraws every name. Objects that are still held
// keep working. It neither waits for queued work nor cancels it. Ignores null, and a runtime that
// is closed.
TN_API void tn_runtime_close(tn_runtime* runtime) TN_NOEXCEPT;

TN_API tn_runtime* tn_runtime_retain(tn_runtime* runtime) TN_NOEXCEPT;
TN_API void tn_runtime_release(tn_runtime* runtime) TN_NOEXCEPT; // Both ignore null.

// The runtime of the plugin, export or object whose code is running on this thread, borrowed; or
// null.
TN_API tn_runtime* tn_runtime_current(void) TN_NOEXCEPT;

// Copies `desc`, as a type of the host in this runtime alone. Refused in a plugin, whose types must
// be in its manifest. `type` may be null. TN_ALREADY_EXISTS if the host has a type of that name.
TN_API tn_status tn_runtime_add_type(tn_runtime* runtime, tn_module* module,
                                     const tn_type_desc* desc, const tn_type** type,
                                     tn_error** error) TN_NOEXCEPT;

// TN_NOT_FOUND, or TN_AMBIGUOUS if two plugins use the name. The catalogue counts only if no such
// type is loaded, and this loads nothing.
TN_API tn_status tn_runtime_type(tn_runtime* runtime, const char* name, const tn_type** type,
                                 tn_error** error) TN_NOEXCEPT;

// The same without a reason: null if it is not found, or is ambiguous. The second takes a
// tn_type_id.
TN_API const tn_type* tn_runtime_try_type(tn_runtime* runtime, const char* name) TN_NOEXCEPT;
TN_API const tn_type* tn_runtime_try_type_id(tn_runtime* runtime, uint32_t id) TN_NOEXCEPT;

// The types, loaded or in the catalogue, that are a `base`, by name: that type and its descendants,
// or an interface's implementers. All of them if `base` is null. Free the list with tn_list_free.
// Tenon's own types count too.
TN_API tn_status tn_runtime_types(tn_runtime* runtime, const char* base, bool with_abstract,
                                  const tn_type* const** list, tn_error** error) TN_NOEXCEPT;

// Lets the runtime convert with a function whose signature is `To(From)`, in place of any other
// with that signature. It is retained until a null function removes it, or the runtime closes.
TN_API tn_status tn_runtime_set_transform(tn_runtime* runtime, const char* signature,
                                          tn_object* function, tn_error** error) TN_NOEXCEPT;

// Like tn_value_convert, but tries the runtime's transforms first. `converted` is owned.
TN_API tn_status tn_runtime_convert(tn_runtime* runtime, tn_value value, tn_shape shape,
                                    tn_value* converted, tn_error** error) TN_NOEXCEPT;

// Errors that have no caller to go to, such as a destructor's, go to this function, which is
// `void(u32 code, str message)` and is retained. Without one they go to standard error. The handler
// runs on the thread that has the error, so calls may overlap. Null removes it.
TN_API tn_status tn_runtime_set_error_handler(tn_runtime* runtime, tn_object* function,
                                              tn_error** error) TN_NOEXCEPT;

TN_END_C
