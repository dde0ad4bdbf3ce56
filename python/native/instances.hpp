// Lets instances of Python classes be objects of Tenon, which implement interfaces.
#pragma once

#include "owned.hpp"

namespace tenon::python {

PyTypeObject* anchor_type();

// Adds a type to the runtime. `members` has a tuple (name, signature, attribute) for each method,
// after a tuple (name,) for its interface.
const tn_type* add_python_type(tn_runtime* runtime, const char* name, PyObject* members);

// Returns the object that stands for the instance, or none if its class implements no interface.
OwnedValue object_of_instance(PyObject* instance);

// Returns the instance that the object stands for, or null if it is not implemented in Python.
PyObject* instance_of_object(const tn_object* object);

} // namespace tenon::python
