// Creating and closing runtimes, and finding their types by name. Any thread may call these
// functions.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

// Creates a runtime, which owns type names, loaded plugins and a tree of objects. Whatever it
// creates may outlive it. When done, call tn_runtime_close and then tn_runtime_release. Creating a
// runtime runs the host's exports, and fails if an export fails.
TN_API tn_status tn_runtime_new(tn_runtime** runtime, tn_error** error) TN_NOEXCEPT;

// Releases the tree of objects, unloads every plugin and withdraws every name. Objects that are
// still referenced keep working. Queued work is neither awaited nor cancelled. Does nothing if
// `runtime` is null or already closed.
TN_API void tn_runtime_close(tn_runtime* runtime) TN_NOEXCEPT;

TN_API tn_runtime* tn_runtime_retain(tn_runtime* runtime) TN_NOEXCEPT;
TN_API void tn_runtime_release(tn_runtime* runtime) TN_NOEXCEPT; // Retain and release ignore null.

// Returns the runtime of the plugin, export or object whose code is running on this thread, without
// retaining it. Returns null if no such code is running.
TN_API tn_runtime* tn_runtime_current(void) TN_NOEXCEPT;

// Adds a type of the host to this runtime only, copying `desc`. Unless `type` is null, it receives
// the new type. Fails in a plugin, whose types must all be in its manifest. Returns
// TN_ALREADY_EXISTS if the host already has a type with that name.
TN_API tn_status tn_runtime_add_type(tn_runtime* runtime, tn_module* module,
                                     const tn_type_desc* desc, const tn_type** type,
                                     tn_error** error) TN_NOEXCEPT;

// Finds a type by name, without loading anything. Plugins that have only been scanned are searched
// only if no loaded type has the name. Returns TN_NOT_FOUND, or TN_AMBIGUOUS if two plugins use the
// name.
TN_API tn_status tn_runtime_type(tn_runtime* runtime, const char* name, const tn_type** type,
                                 tn_error** error) TN_NOEXCEPT;

// These find a type by its name or by its tn_type_id. They return null if there is no such type, or
// if the name is ambiguous.
TN_API const tn_type* tn_runtime_try_type(tn_runtime* runtime, const char* name) TN_NOEXCEPT;
TN_API const tn_type* tn_runtime_try_type_id(tn_runtime* runtime, uint32_t id) TN_NOEXCEPT;

// Lists the type `base` and its descendants or, if `base` is an interface, its implementers. If
// `base` is null, lists all types. The list is sorted by name, and includes Tenon's own types and
// those of plugins that have only been scanned. Free it with tn_list_free.
TN_API tn_status tn_runtime_types(tn_runtime* runtime, const char* base, bool with_abstract,
                                  const tn_type* const** list, tn_error** error) TN_NOEXCEPT;

// Registers `function`, whose signature is `To(From)`, as the runtime's conversion from From to To,
// replacing any earlier conversion with that signature. The function is retained until a null
// `function` removes it or the runtime closes.
TN_API tn_status tn_runtime_set_transform(tn_runtime* runtime, const char* signature,
                                          tn_object* function, tn_error** error) TN_NOEXCEPT;

// Does what tn_value_convert does, but first tries the conversions from tn_runtime_set_transform.
// `converted` is an owned value.
TN_API tn_status tn_runtime_convert(tn_runtime* runtime, tn_value value, tn_shape shape,
                                    tn_value* converted, tn_error** error) TN_NOEXCEPT;

// Gets an owned map that describes the runtime at this moment, with the lists "plugins", "queues"
// and "reloads". The manual's page on the command gives their keys. Since ABI 1.1.
TN_API tn_status tn_runtime_status(tn_runtime* runtime, tn_value* status,
                                   tn_error** error) TN_NOEXCEPT;

// Sets the function that receives errors which have no caller, such as a destructor's. `function`
// has the signature `void(u32 code, str message)`, and is retained; null removes the handler.
// Without a handler, such errors go to standard error. The handler runs on the thread where the
// error occurs, so calls may overlap.
TN_API tn_status tn_runtime_set_error_handler(tn_runtime* runtime, tn_object* function,
                                              tn_error** error) TN_NOEXCEPT;

TN_END_C
