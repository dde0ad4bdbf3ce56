// Python's built-in types are read here. The hook `simplify` expresses any other object in terms of
// those, and Tenon's own converter decides whether a number, a name or a handle fits.
#include "encoder.hpp"

#include <climits>
#include <forward_list>
#include <map>
#include <variant>

#include "errors.hpp"
#include "functions.hpp"
#include "instances.hpp"
#include "object.hpp"

namespace tenon::python {
namespace {

// Adds one to a count for its lifetime.
class Counting {
public:
    explicit Counting(std::size_t& count) noexcept : count_(++count) {}
    Counting(const Counting&) = delete;
    Counting& operator=(const Counting&) = delete;
    ~Counting() { --count_; }

private:
    std::size_t& count_;
};

bool is_instance_of(PyObject* object, PyObject* type) noexcept {
    return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type));
}

Ref attribute_of(PyObject* object, const char* name) {
    return Ref::adopt(PyObject_GetAttrString(object, name));
}

std::string name_key(PyObject* key) {
    constexpr std::size_t longest = 60;
    return "key " + text_of(Ref::adopt(PyObject_Repr(key)).get()).substr(0, longest);
}

// The buffer of NumPy's masked array also holds the numbers that its mask declares invalid.
void refuse_masked(PyObject* object) {
    static PyObject* const mask = PyUnicode_InternFromString("_mask");
    if (PyObject_HasAttr(object, mask))
        refusing([&] { return call_hook("check_mask", Ref::share(object)); });
}

std::string describe_elements(PyObject* object, const Buffer& buffer) {
    if (PyObject_HasAttrString(object, "dtype"))
        return "has elements of " +
               text_of(Ref::adopt(PyObject_Str(attribute_of(object, "dtype").get())).get());
    return std::string("has elements of the format ") +
           (buffer.view.format ? buffer.view.format : "B");
}

// An integer beyond 64 bits fits only a float that holds it exactly.
tn_value integer_of(PyObject* number, const Shape& shape) {
    int overflow = 0;
    const long long small = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow == 0) return tn_value_int(small);
    const unsigned long long large = PyLong_AsUnsignedLongLong(number);
    if (!PyErr_Occurred()) return tn_value_uint(large);
    PyErr_Clear();
    if (shape.kind == TN_SHAPE_NUMBER && shape.number >= TN_F32) {
        const Ref rounded = refusing([&] { return Ref::adopt(PyNumber_Float(number)); });
        const double value = PyFloat_AsDouble(rounded.get());
        if (check(PyObject_RichCompareBool(rounded.get(), number, Py_EQ)) &&
            (shape.number == TN_F64 || static_cast<float>(value) == value))
            return tn_value_float(value);
    }
    throw Failure{TN_OUT_OF_RANGE, "an integer of more than 64 bits does not fit " + shape.brief()};
}

} // namespace

struct Encoder::Storage {
    std::vector<Ref> objects;
    std::vector<tn_value> values;
    std::forward_list<Buffer> buffers;
    std::vector<std::unique_ptr<tn_value[]>> memory;
    // Trying a variant's alternatives meets the same inner variants again and again.
    std::map<std::pair<PyObject*, tn_shape>, std::variant<tn_value, Failure>> variants;
};

void Encoder::clear() noexcept {
    clear_values(storage_->values);
    delete storage_;
}

Encoder::Storage& Encoder::storage() { return storage_ ? *storage_ : *(storage_ = new Storage); }

template <class T> T* Encoder::allocate(std::size_t count) {
    auto block =
        std::make_unique_for_overwrite<tn_value[]>(count * sizeof(T) / sizeof(tn_value) + 1);
    return reinterpret_cast<T*>(storage().memory.emplace_back(std::move(block)).get());
}

tn_value Encoder::keep(OwnedValue value) {
    if (value.value.tag & TN_VALUE_OWNED) storage().values.push_back(value.value);
    return value.detach();
}

tn_value Encoder::convert(tn_value value, const Shape& shape) {
    if (shape.kind == TN_SHAPE_ANY) return value;
    OwnedValue converted;
    checked(tn_value_convert, value, shape.id, &converted.value);
    // The converter leaves a bare number as it is, but this one may be converted again, by name.
    if (shape.kind == TN_SHAPE_ENUM) return tn_value_enumerator(shape.id, converted.value);
    if (shape.is_time()) return tn_value_time(shape.id, converted.value);
    return keep(std::move(converted));
}

tn_value Encoder::encode_in_full(PyObject* object, const Shape& shape) {
    constexpr std::size_t deepest = 512;
    if (const std::optional<tn_value> value = plain(object, shape)) return *value;
    if (depth_ > deepest) throw Failure{TN_LIMIT, "values nest 512 deep at most"};
    if (is_instance_of(object, hook("Typed"))) {
        const Shape& own =
            Shape::of(static_cast<tn_shape>(PyLong_AsLong(attribute_of(object, "_shape").get())));
        const tn_value value = encode_part(attribute_of(object, "value").get(), own, nullptr);
        return &own == &shape ? value : convert(value, shape);
    }
    if (shape.kind == TN_SHAPE_OPTIONAL)
        return object == Py_None ? tn_value_none() : encode(object, shape.part());
    if (const std::optional<tn_value> value = encode_directly(object, shape)) return *value;
    const Ref simpler =
        refusing([&] { return call_hook("simplify", Ref::share(object), shape.python_id()); });
    return encode_part(simpler.get(), shape, nullptr);
}

// `name` is null if the object is no part of a value, but another form of it.
template <class Name>
tn_value Encoder::encode_part(PyObject* object, const Shape& shape, Name name) {
    const Counting level(depth_);
    if constexpr (!std::is_null_pointer_v<Name>)
        if (depth_ <= deepest_named) return explain(name, [&] { return encode(object, shape); });
    return encode(object, shape);
}

// Encodes the commonest objects: a bool, a number or a string that the shape has a use for.
std::optional<tn_value> Encoder::plain(PyObject* object, const Shape& shape) {
    const bool is_any = shape.kind == TN_SHAPE_ANY;
    if (PyBool_Check(object)) {
        if (is_any || shape.kind == TN_SHAPE_BOOL) return tn_value_bool(object == Py_True);
    } else if (PyLong_CheckExact(object)) {
        if (is_any || shape.kind == TN_SHAPE_NUMBER || shape.kind == TN_SHAPE_ENUM)
            return convert(integer_of(object, shape), shape);
    } else if (PyFloat_Check(object)) {
        if (is_any || shape.kind == TN_SHAPE_NUMBER)
            return convert(tn_value_float(PyFloat_AsDouble(object)), shape);
    } else if (PyUnicode_CheckExact(object)) {
        if (is_any || shape.kind == TN_SHAPE_STRING) return string(object);
        if (shape.is_time()) return convert(string(object), shape);
    }
    return std::nullopt;
}

tn_value Encoder::string(PyObject* text) {
    Ref& kept = storage().objects.emplace_back(Ref::share(text));
    const std::string_view bytes = refusing([&] { return bytes_of(kept); });
    return tn_value_string(bytes.data(), bytes.size());
}

// Returns nothing if the object must be simplified first.
std::optional<tn_value> Encoder::encode_directly(PyObject* object, const Shape& shape) {
    switch (shape.kind) {
    case TN_SHAPE_ANY: return anything(object);
    case TN_SHAPE_STRING:
        if (!PyBytes_Check(object)) return std::nullopt;
        storage().objects.push_back(Ref::share(object));
        return tn_value_string(PyBytes_AsString(object),
                               static_cast<std::size_t>(PyBytes_Size(object)));
    case TN_SHAPE_ENUM:
        if (!is_instance_of(object, shape.python_class())) return std::nullopt;
        return convert(integer_of(attribute_of(object, "_value_").get(), shape), shape);
    case TN_SHAPE_BUFFER: return writable_buffer(object, shape);
    case TN_SHAPE_LIST:
    case TN_SHAPE_ARRAY:
    case TN_SHAPE_SET:
    case TN_SHAPE_TUPLE: return sequence(object, shape);
    case TN_SHAPE_MAP:
        if (!PyDict_CheckExact(object)) return std::nullopt;
        return map(object, shape.part(0), shape.part(1));
    case TN_SHAPE_STRUCT:
    case TN_SHAPE_RECORD: return record(object, shape);
    case TN_SHAPE_VARIANT: return variant(object, shape);
    case TN_SHAPE_DURATION:
    case TN_SHAPE_TIME: return time(object, shape);
    case TN_SHAPE_REF:
    case TN_SHAPE_BOX:
    case TN_SHAPE_FUNCTION:
    case TN_SHAPE_HANDLE: return handle(object, shape);
    default: return std::nullopt;
    }
}

std::optional<tn_value> Encoder::anything(PyObject* object) {
    const Shape& any = Shape::any();
    if (PyDict_CheckExact(object)) return map(object, any, any);
    if (PyList_Check(object) || PyTuple_CheckExact(object)) return list(Items(object), any);
    if (const std::optional<tn_value> value = handle(object, any)) return value;
    return numbers(object, 1);
}

std::optional<tn_value> Encoder::handle(PyObject* object, const Shape& shape) {
    if (object == Py_None) return tn_value_none();
    OwnedValue reference;
    if (Target* const target = target_of(object)) {
        const Target::Use use(*target);
        checked(tn_value_copy, target->value(), &reference.value);
    } else if (shape.kind == TN_SHAPE_FUNCTION) {
        if (!PyCallable_Check(object)) return std::nullopt;
        reference = make_function(object, shape.part());
    } else {
        reference = object_of_instance(object);
        if (!reference.handle()) return std::nullopt;
    }
    return convert(keep(std::move(reference)), shape);
}

// Encodes a buffer of numbers, and copies it only if its elements are not packed.
std::optional<tn_value> Encoder::numbers(PyObject* object, int most_dimensions) {
    if (!PyObject_CheckBuffer(object)) return std::nullopt;
    refuse_masked(object);
    Buffer& buffer = storage().buffers.emplace_front(object);
    const std::optional<tn_number> number = buffer.number();
    // NumPy's scalars export buffers too, and its times do so as eight bytes.
    if (!number || buffer.view.ndim == 0 || !PySequence_Check(object)) return std::nullopt;
    if (buffer.view.ndim > most_dimensions) return std::nullopt;
    const auto bytes = static_cast<std::size_t>(buffer.view.len);
    void* data = buffer.view.buf;
    if (!buffer.is_packed()) buffer.copy_to(data = allocate<char>(bytes));
    return tn_value_array(*number, data, bytes / number_info[*number].size);
}

tn_value Encoder::writable_buffer(PyObject* object, const Shape& shape) {
    const tn_number number = shape.part().number;
    refuse_masked(object);
    const Buffer& buffer = storage().buffers.emplace_front(object);
    const std::string fault = !buffer.view.obj            ? "is not a buffer"
                              : buffer.number() != number ? describe_elements(object, buffer)
                              : buffer.view.readonly      ? "is read-only"
                              : !buffer.is_packed()       ? "is not contiguous and aligned"
                                                          : "";
    if (!fault.empty())
        throw Failure{TN_WRONG_TYPE, "expected a writable buffer of " + shape.part().brief() +
                                         ", but this " + type_name_of(object) + " " + fault};
    return tn_value_buffer(number, buffer.view.buf,
                           static_cast<std::size_t>(buffer.view.len / buffer.view.itemsize));
}

std::optional<tn_value> Encoder::sequence(PyObject* object, const Shape& shape) {
    if (shape.parts.empty() && object == Py_None) return tn_value_list(nullptr, 0);
    if (shape.kind != TN_SHAPE_TUPLE && shape.part().kind == TN_SHAPE_NUMBER) {
        try {
            if (const std::optional<tn_value> array = numbers(object, PyBUF_MAX_NDIM))
                return convert(*array, shape);
        } catch (Failure& failure) {
            ++failure.levels; // The fault lies in an element.
            throw;
        }
    }
    if (!PyList_Check(object) && !PyTuple_Check(object) && !PyAnySet_Check(object))
        return std::nullopt;
    const Items items(object);
    const std::size_t wanted = shape.kind == TN_SHAPE_ARRAY   ? tn_shape_length(shape.id)
                               : shape.kind == TN_SHAPE_TUPLE ? shape.parts.size()
                                                              : items.size();
    if (items.size() != wanted)
        throw Failure{TN_OUT_OF_RANGE, "expected " + std::to_string(wanted) +
                                           (wanted == 1 ? " element" : " elements") + " but got " +
                                           std::to_string(items.size())};
    return list(items, shape);
}

// `shape` is that of a sequence, a tuple or `any`.
tn_value Encoder::list(const Items& items, const Shape& shape) {
    const std::size_t count = items.size();
    const auto element = [&](std::size_t i) {
        const Shape& part = shape.parts.empty() ? shape : shape.part(i % shape.parts.size());
        return encode_part(items[i], part, [i] { return "element " + std::to_string(i); });
    };
    if (shape.kind == TN_SHAPE_TUPLE || shape.parts.empty() ||
        shape.part().kind != TN_SHAPE_NUMBER) {
        auto* const values = allocate<tn_value>(count);
        for (std::size_t i = 0; i < count; ++i) values[i] = element(i);
        return tn_value_list(values, count);
    }
    const tn_number number = shape.part().number;
    char* const packed = allocate<char>(count * number_info[number].size);
    for (std::size_t i = 0; i < count; ++i)
        store_number(number, element(i), packed + i * number_info[number].size);
    return tn_value_array(number, packed, count);
}

tn_value Encoder::map(PyObject* dict, const Shape& keys, const Shape& values) {
    const Ref copy = Ref::adopt(PyDict_Copy(dict));
    const auto count = static_cast<std::size_t>(PyDict_Size(copy.get()));
    auto* const entries = allocate<tn_value>(2 * count);
    tn_value* next = entries;
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(copy.get(), &position, &key, &value);) {
        *next++ = encode_part(key, keys, [key] { return name_key(key); });
        *next++ = encode_part(value, values, [key] { return name_key(key); });
    }
    return tn_value_map(entries, count);
}

std::optional<tn_value> Encoder::record(PyObject* object, const Shape& shape) {
    if (PyDict_CheckExact(object)) return named_fields(object, shape);
    if (!is_instance_of(object, shape.python_class())) return std::nullopt;
    const Ref dict = Ref::adopt(PyDict_New());
    for (std::size_t i = 0; i < shape.parts.size(); ++i)
        check(PyDict_SetItem(dict.get(), shape.attribute(i),
                             Ref::adopt(PyObject_GetAttr(object, shape.attribute(i))).get()));
    return named_fields(dict.get(), shape);
}

// A field may be named as in C++ or as in its Python class, which differ for Python's keywords.
tn_value Encoder::named_fields(PyObject* dict, const Shape& shape) {
    const std::size_t count = shape.parts.size();
    const Ref rest = Ref::adopt(PyDict_Copy(dict));
    std::vector<Ref> given(count);
    for (std::size_t i = 0; i < count; ++i) {
        Ref key = Ref::share(shape.attribute(i));
        if (!check(PyDict_Contains(rest.get(), key.get())))
            key = make_string(tn_shape_label(shape.id, i));
        given[i] = Ref::share(PyDict_GetItem(rest.get(), key.get()));
        if (given[i]) check(PyDict_DelItem(rest.get(), key.get()));
    }
    if (PyDict_Size(rest.get()) > 0)
        throw Failure{TN_INVALID_ARGUMENT,
                      text_of(call_hook("no_field", shape.python_id(), rest).get())};
    auto* const fields = allocate<tn_value>(count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto name = [&] { return std::string("field ") + tn_shape_label(shape.id, i); };
        if (!given[i] && shape.part(i).kind != TN_SHAPE_OPTIONAL)
            throw Failure{TN_INVALID_ARGUMENT, name() + " is missing"};
        fields[i] = given[i] ? encode_part(given[i].get(), shape.part(i), name) : tn_value_none();
    }
    if (shape.kind == TN_SHAPE_RECORD) return tn_value_record(shape.id, fields);
    auto* const entries = allocate<tn_value>(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
        entries[2 * i] = tn_value_c_string(tn_shape_label(shape.id, i));
        entries[2 * i + 1] = fields[i];
    }
    return convert(tn_value_map(entries, count), shape);
}

tn_value Encoder::time(PyObject* object, const Shape& shape) {
    const Ref ticks =
        refusing([&] { return call_hook("ticks_of", Ref::share(object), shape.python_id()); });
    const tn_value number = PyFloat_Check(ticks.get())
                                ? tn_value_float(PyFloat_AsDouble(ticks.get()))
                                : integer_of(ticks.get(), shape);
    return convert(number, shape);
}

tn_value Encoder::variant(PyObject* object, const Shape& shape) {
    if (trials_ == 0) return choose_alternative(object, shape);
    const std::pair key(object, shape.id);
    if (!storage().variants.contains(key)) {
        storage().objects.push_back(Ref::share(object));
        try {
            storage().variants.emplace(key, choose_alternative(object, shape));
        } catch (const Failure& failure) {
            storage().variants.emplace(key, failure);
        }
    }
    const auto& outcome = storage().variants.at(key);
    if (const Failure* const failure = std::get_if<Failure>(&outcome)) throw Failure(*failure);
    return std::get<tn_value>(outcome);
}

// The hook lists the alternatives that suit the object's Python type, of which the first that fits
// is taken. It also lists the others, of which only one may fit.
tn_value Encoder::choose_alternative(PyObject* object, const Shape& shape) {
    const Items choices(refusing([&] {
                            return call_hook("alternatives_for", Ref::share(object),
                                             shape.python_id());
                        }).get());
    const Counting trial(trials_);
    auto* const chosen = allocate<tn_value>(2);
    std::optional<Failure> refusal;
    int best_rank = 0;
    const auto fits = [&](PyObject* index, bool suits) {
        const std::size_t i = PyLong_AsSize_t(index);
        try {
            chosen[1] = encode_part(choices[0], shape.part(i), [&] {
                return std::string("alternative ") + tn_shape_label(shape.id, i);
            });
            chosen[0] = tn_value_uint(i);
            return true;
        } catch (const Failure& failure) {
            if (failure.code == TN_LIMIT) throw;
            // The alternative that was meant is the one that has got furthest into the object.
            const int rank =
                suits ? INT_MAX : 2 * failure.levels + (failure.code != TN_WRONG_TYPE ? 1 : 0);
            if (rank > best_rank &&
                (suits || failure.levels > 1 || failure.code != TN_WRONG_TYPE)) {
                refusal = failure;
                best_rank = rank;
            }
            return false;
        }
    };
    const Items suited(choices[1]);
    for (std::size_t i = 0; i < suited.size(); ++i)
        if (fits(suited[i], true)) return tn_value_variant(shape.id, chosen);
    const Items others(choices[2]);
    std::size_t fitting = 0;
    for (std::size_t i = 0; i < others.size(); ++i) fitting += fits(others[i], false) ? 1U : 0U;
    if (fitting == 1) return tn_value_variant(shape.id, chosen);
    if (fitting > 1)
        throw Failure{TN_AMBIGUOUS, "it fits several alternatives of " + shape.brief() +
                                        "; name one with tenon.Alternative"};
    throw refusal.value_or(Failure{TN_WRONG_TYPE, "this " + type_name_of(object) +
                                                      " fits no alternative of " + shape.brief()});
}

} // namespace tenon::python
