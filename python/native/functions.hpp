// Lets Tenon call Python code.
#pragma once

#include "owned.hpp"
#include "shape.hpp"

namespace tenon::python {

// Makes a function with the signature `call` that calls the Python callable.
OwnedValue make_function(PyObject* callable, const Shape& call);

// Does the work of a tn_invoker, on any thread and without the GIL. It calls the kept object or,
// unless `method` is null, its method of that name.
tn_value call_python(const Kept* callee, PyObject* method, const Shape& call,
                     const tn_value* arguments) noexcept;

// Deletes, on any thread and without the GIL, something that holds Python objects. Once Python is
// exiting, it is left alone instead.
template <class T> void delete_with_gil(void* data) noexcept {
    if (const WithGil call; call) delete static_cast<T*>(data);
}

} // namespace tenon::python
