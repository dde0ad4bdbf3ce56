#include "decoder.hpp"

#include "buffers.hpp"
#include "errors.hpp"
#include "object.hpp"

namespace tenon::python {
namespace {

Ref number_of(tn_kind kind, tn_value value) {
    if (kind == TN_KIND_FLOAT) return Ref::adopt(PyFloat_FromDouble(value.as.f));
    return kind == TN_KIND_INT ? Ref::adopt(PyLong_FromLongLong(value.as.i)) : make_int(value.as.u);
}

Ref call_with(PyObject* callable, const Ref& argument) {
    return Ref::adopt(PyObject_CallFunctionObjArgs(callable, argument.get(), nullptr));
}

class Decoder {
public:
    explicit Decoder(Containers containers) : is_read_only_(containers == Containers::ReadOnly) {}

    Ref decode(tn_value value, const Shape& expected) {
        const bool is_optional = expected.kind == TN_SHAPE_OPTIONAL;
        const Shape& shape = tn_value_shape(value) != 0 ? Shape::of(tn_value_shape(value))
                             : is_optional              ? expected.part()
                                                        : expected;
        switch (const tn_kind kind = tn_value_kind(value)) {
        case TN_KIND_NONE: return none();
        case TN_KIND_BOOL: return make_bool(value.as.u != 0);
        case TN_KIND_INT:
        case TN_KIND_UINT:
        case TN_KIND_FLOAT: return number(number_of(kind, value), shape);
        case TN_KIND_TIME: return number(number_of(kind_of_number(shape.number), value), shape);
        case TN_KIND_STRING: {
            const Ref text =
                make_string({static_cast<const char*>(value.as.data), tn_value_size(value)});
            return shape.is_path ? call_hook("make_path", text) : text;
        }
        case TN_KIND_ARRAY:
        case TN_KIND_LIST: return sequence(value, shape);
        case TN_KIND_MAP: return map(value, shape);
        case TN_KIND_STRUCT:
        case TN_KIND_RECORD: return record(value, shape);
        case TN_KIND_VARIANT: return variant(value, shape, is_optional);
        default: return wrap(value);
        }
    }

private:
    template <class Name> Ref decode_part(tn_value value, const Shape& shape, Name name) {
        const auto body = [&] { return decode(value, shape); };
        Ref part = ++depth_ > deepest_named ? body() : explain(name, body);
        --depth_;
        return part;
    }

    // An enumerator or a time that typed code passes is a bare number.
    static Ref number(const Ref& bare, const Shape& shape) {
        if (shape.kind == TN_SHAPE_ENUM)
            return refusing([&] { return call_with(shape.python_class(), bare); });
        if (!shape.is_time()) return bare;
        return refusing([&] { return call_hook("make_time", bare, shape.python_id()); });
    }

    Ref sequence(tn_value value, const Shape& shape) {
        const bool is_packed = tn_value_kind(value) == TN_KIND_ARRAY;
        const bool is_set = shape.kind == TN_SHAPE_SET;
        const bool is_tuple = shape.kind == TN_SHAPE_TUPLE;
        if (is_packed && !is_set && !is_tuple && shape.kind != TN_SHAPE_ARRAY && keys_ == 0)
            return make_array(value);
        const bool knows_parts =
            is_set || is_tuple || shape.kind == TN_SHAPE_LIST || shape.kind == TN_SHAPE_ARRAY;
        const auto element = [&](std::size_t i) {
            if (!is_packed) return items_of(value)[i];
            const tn_number type = tn_value_number(value);
            return load_number(type, static_cast<const char*>(value.as.data) +
                                         i * number_info[type].size);
        };
        keys_ += is_set ? 1 : 0;
        Ref list = make_list(tn_value_size(value), [&](std::size_t i) {
            const std::size_t at = is_tuple ? i : 0;
            return decode_part(
                element(i), knows_parts && at < shape.parts.size() ? shape.part(at) : Shape::any(),
                [i] { return "element " + std::to_string(i); });
        });
        keys_ -= is_set ? 1 : 0;
        if (is_set) return set_of(list, value);
        if (is_tuple || keys_ > 0) return Ref::adopt(PyList_AsTuple(list.get()));
        return is_read_only_ ? call_hook("ReadOnlyList", list) : list;
    }

    Ref set_of(const Ref& list, tn_value value) const {
        Ref set = Ref::adopt(keys_ > 0 || is_read_only_ ? PyFrozenSet_New(list.get())
                                                        : PySet_New(list.get()));
        check_nothing_merged(PySet_Size(set.get()), value);
        return set;
    }

    Ref map(tn_value value, const Shape& shape) {
        const bool knows_parts = shape.kind == TN_SHAPE_MAP;
        const std::span<const tn_value> items = items_of(value);
        Ref dict = Ref::adopt(PyDict_New());
        for (std::size_t i = 0; i < items.size(); i += 2) {
            ++keys_;
            const Ref key = decode_part(items[i], knows_parts ? shape.part(0) : Shape::any(),
                                        [] { return std::string("a key"); });
            --keys_;
            const Ref content =
                decode_part(items[i + 1], knows_parts ? shape.part(1) : Shape::any(),
                            [&] { return "key " + text_of(key.get()); });
            check(PyDict_SetItem(dict.get(), key.get(), content.get()));
        }
        check_nothing_merged(PyDict_Size(dict.get()), value);
        if (keys_ == 0) return is_read_only_ ? call_hook("ReadOnlyDict", dict) : dict;
        return Ref::adopt(PyList_AsTuple(Ref::adopt(PyDict_Items(dict.get())).get()));
    }

    // Python takes some keys for equal that C++ tells apart, such as the paths "a/" and "a".
    static void check_nothing_merged(Py_ssize_t size, tn_value value) {
        if (std::cmp_not_equal(size, tn_value_size(value)))
            throw Failure{TN_OUT_OF_RANGE, "two of its keys would be equal in Python"};
    }

    Ref record(tn_value value, const Shape& shape) {
        Ref made = Ref::adopt(
            PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(shape.python_class()), 0));
        for (std::size_t i = 0; i < shape.parts.size(); ++i) {
            const char* const label = tn_shape_label(shape.id, i);
            tn_value field = tn_value_none();
            if (shape.kind == TN_SHAPE_RECORD)
                field = static_cast<const tn_value*>(value.as.data)[i];
            else
                tn_value_field(value, label, &field);
            const Ref content = decode_part(field, shape.part(i),
                                            [label] { return std::string("field ") + label; });
            check(PyObject_GenericSetAttr(made.get(), shape.attribute(i), content.get()));
        }
        return made;
    }

    Ref variant(tn_value value, const Shape& shape, bool is_optional) {
        const std::span<const tn_value> items = items_of(value);
        const std::size_t index = items[0].as.u;
        const Ref content = decode_part(items[1], shape.part(index), [&] {
            return std::string("alternative ") + tn_shape_label(shape.id, index);
        });
        return call_hook("make_variant", content, shape.python_id(), make_int(index),
                         make_bool(is_optional));
    }

    const bool is_read_only_;
    std::size_t depth_ = 0;
    // Counts the keys that the current value is a part of. A key must be hashable throughout.
    int keys_ = 0;
};

} // namespace

Ref decode_in_full(tn_value value, const Shape& shape, Containers containers) {
    return Decoder(containers).decode(value, shape);
}

} // namespace tenon::python
