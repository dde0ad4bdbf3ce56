// Gives Python the C API's opaque pointers, other than objects. The classes of the package keep
// these handles private.
#pragma once

#include <tenon/remote.h>

#include "errors.hpp"

namespace tenon::python {

// A specialisation says how a handle of that type is released.
template <class T> inline constexpr auto release_of = nullptr;
template <> inline constexpr auto release_of<tn_runtime> = tn_runtime_release;
template <> inline constexpr auto release_of<tn_plugin> = tn_plugin_release;
template <> inline constexpr auto release_of<tn_report> = tn_report_free;
template <> inline constexpr auto release_of<tn_manifest> = tn_manifest_release;
template <> inline constexpr auto release_of<tn_connection> = tn_connection_release;
template <> inline constexpr auto release_of<tn_weak> = tn_weak_release;
template <> inline constexpr auto release_of<tn_server> = tn_server_free;
template <> inline constexpr auto release_of<tn_remote> = tn_remote_release;

// A type belongs to its runtime, so the handle of a type holds a reference to that.
inline void release_type(tn_type* type) noexcept { tn_runtime_release(tn_type_runtime(type)); }
template <> inline constexpr auto release_of<tn_type> = release_type;

template <class T>
concept Opaque = !std::is_null_pointer_v<decltype(release_of<std::remove_const_t<T>>)>;

// The function that releases a handle also identifies its type.
using Release = void (*)(void*);
template <class T> void release_handle(void* pointer) { release_of<T>(static_cast<T*>(pointer)); }

PyTypeObject* handle_type();
Ref adopt_handle(void* pointer, Release release);
void* pointer_in(PyObject* handle, Release release);

// Takes over the caller's reference. A null pointer gives None.
template <Opaque T> Ref adopt_handle(T* pointer) {
    return adopt_handle(pointer, release_handle<T>);
}

inline Ref make_handle(const tn_type* type) {
    if (type) tn_runtime_retain(tn_type_runtime(type));
    return adopt_handle(const_cast<tn_type*>(type));
}

template <Opaque T> T* pointer_in(PyObject* handle) {
    return static_cast<T*>(pointer_in(handle, release_handle<std::remove_const_t<T>>));
}

} // namespace tenon::python
