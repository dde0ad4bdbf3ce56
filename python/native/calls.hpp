// Calls methods and functions from Python.
#pragma once

#include "members.hpp"

namespace tenon::python {

PyTypeObject* bound_method_type();

// Returns a built-in function that calls the method of that name, whatever code the object has by
// then. `owner` is the object's Python class, which keeps the runtime open.
Ref bind_method(std::shared_ptr<Target> target, PyObject* owner, const Members& members,
                const Member& method);

// Returns a tuple of the object and the name if `callable` is such a function, and otherwise None.
Ref unbind_method(PyObject* callable);

// Calls a method or, if `name` is zero, a function. `call` is null if the signature is not known.
Ref call_target(Target& target, tn_quark name, const Shape* call,
                std::span<PyObject* const> arguments);

} // namespace tenon::python
