// Turns Python objects into Tenon's values.
#pragma once

#include <memory>

#include "buffers.hpp"
#include "shape.hpp"

namespace tenon::python {

// The values that an Encoder gives are borrowed from it, and stay valid without the GIL. A value
// that does not fit causes a Failure, whose message says where in the object it is.
class Encoder {
public:
    Encoder() = default;
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    ~Encoder() {
        if (storage_) clear();
    }

    tn_value encode(PyObject* object, const Shape& shape) {
        if (shape.kind != TN_SHAPE_NUMBER) return encode_in_full(object, shape);
        if (PyLong_CheckExact(object)) {
            int overflow = 0;
            const long long number = PyLong_AsLongLongAndOverflow(object, &overflow);
            if (overflow == 0 && number >= shape.least && number <= shape.greatest)
                return shape.least < 0 ? tn_value_int(number)
                                       : tn_value_uint(static_cast<std::uint64_t>(number));
        } else if (shape.number == TN_F64 && PyFloat_CheckExact(object)) {
            return tn_value_float(PyFloat_AsDouble(object));
        }
        return encode_in_full(object, shape);
    }

private:
    struct Storage;

    void clear() noexcept;
    Storage& storage();
    template <class T> T* allocate(std::size_t count);
    tn_value keep(OwnedValue value);
    tn_value convert(tn_value value, const Shape& shape);

    tn_value encode_in_full(PyObject* object, const Shape& shape);
    template <class Name> tn_value encode_part(PyObject* object, const Shape& shape, Name name);
    std::optional<tn_value> encode_directly(PyObject* object, const Shape& shape);
    std::optional<tn_value> plain(PyObject* object, const Shape& shape);
    std::optional<tn_value> handle(PyObject* object, const Shape& shape);
    std::optional<tn_value> anything(PyObject* object);
    std::optional<tn_value> numbers(PyObject* object, int most_dimensions);
    std::optional<tn_value> sequence(PyObject* object, const Shape& shape);
    std::optional<tn_value> record(PyObject* object, const Shape& shape);
    tn_value string(PyObject* text);
    tn_value writable_buffer(PyObject* object, const Shape& shape);
    tn_value list(const Items& items, const Shape& shape);
    tn_value map(PyObject* dict, const Shape& keys, const Shape& values);
    tn_value named_fields(PyObject* dict, const Shape& shape);
    tn_value time(PyObject* object, const Shape& shape);
    tn_value variant(PyObject* object, const Shape& shape);
    tn_value choose_alternative(PyObject* object, const Shape& shape);

    Storage* storage_ = nullptr; // It is made on demand, since numbers need none.
    std::size_t depth_ = 0;
    std::size_t trials_ = 0; // Counts the variants that are trying their alternatives.
};

} // namespace tenon::python
