// Python's buffer protocol, in both directions.
#pragma once

#include <optional>

#include "owned.hpp"

namespace tenon::python {

// Keeps the memory of a NumPy array, or of any other buffer, where it is.
class Buffer {
public:
    // The Buffer is empty if the object does not export one.
    explicit Buffer(PyObject* object);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    // Returns the type of the elements, unless they are not numbers in this machine's byte order.
    std::optional<tn_number> number() const noexcept;

    // Returns true if C++ code can read the elements where they are, row by row.
    bool is_packed() const noexcept;

    // Copies the elements, row by row.
    void copy_to(void* memory);

    Py_buffer view{};
};

// The base of tenon.Array, which lends the numbers of an owned value to Python.
PyTypeObject* array_type();

// Makes a tenon.Array. It shares the memory of `numbers` if that value is owned.
Ref make_array(tn_value numbers);

} // namespace tenon::python
