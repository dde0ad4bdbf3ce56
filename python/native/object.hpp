// The Python objects that stand for Tenon's objects, functions and boxes.
#pragma once

#include "target.hpp"

namespace tenon::python {

// The base of tenon.Object, tenon.Function and tenon.Box.
PyTypeObject* object_type();

// Returns null if `object` is not of that type.
Target* target_of(PyObject* object) noexcept;

// Describes the member that the object's type declares for the attribute, or returns None.
Ref declared_member(PyObject* object, PyObject* attribute);

// Returns the one Python object that stands for the handle.
Ref wrap_as_object(tn_value handle);

// Does the same, except that an object which is implemented in Python gives its instance.
Ref wrap(tn_value handle);

} // namespace tenon::python
