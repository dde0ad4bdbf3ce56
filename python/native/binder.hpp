// Makes Python functions of the C API's functions, by their parameters' types.
//
// A pointer through which a function gives something becomes a result, and several results make a
// tuple. An error becomes an exception. A function runs without the GIL, unless it returns a Python
// object.
#pragma once

#include <tuple>

#include "decoder.hpp"
#include "encoder.hpp"
#include "handle.hpp"
#include "object.hpp"

namespace tenon::python {

// A value that is to be decoded with the help of a shape.
struct ShapedValue {
    tn_value value;
    tn_shape shape;
    Containers containers;
};

// A specialisation holds one argument during a call. An Input reads it from a Python object, and
// an Output gives a Python object afterwards.
template <class T> struct Parameter;

template <class T> struct Input {
    T get() const noexcept { return value; }
    T value{};
};

template <class T> struct Output {
    Output() = default;
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output() = default;

    T* get() noexcept { return &value; }
    T value{};
};

template <class T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;

template <Integer T> Ref to_python(T number) {
    if constexpr (std::is_same_v<T, bool>)
        return make_bool(number);
    else if constexpr (std::is_signed_v<T>)
        return Ref::adopt(PyLong_FromLongLong(number));
    else
        return make_int(number);
}

inline Ref to_python(const char* text) { return text ? make_string(text) : none(); }
inline Ref to_python(const tn_type* type) { return make_handle(type); }
inline Ref to_python(const tn_plugin* plugin) { return adopt_handle(tn_plugin_retain(plugin)); }
inline Ref to_python(tn_runtime* runtime) { return adopt_handle(tn_runtime_retain(runtime)); }
inline Ref to_python(tn_value value) { return decode(value, Shape::any()); }

// Every object that one of the bound functions gives is a new reference.
inline Ref to_python(tn_object* object) {
    const bool is_function = object && !tn_object_type(object);
    return to_python(
        OwnedValue::adopt(is_function ? TN_KIND_FUNCTION : TN_KIND_OBJECT, object).value);
}

template <class... Fields> Ref fields_to_python(Fields... fields) {
    return make_tuple(to_python(fields)...);
}

inline Ref to_python(const tn_record* record) {
    return fields_to_python(record->kind, record->name, record->detail);
}
inline Ref to_python(const tn_holder* holder) {
    if (!holder) return to_python(static_cast<const char*>(nullptr));
    return fields_to_python(holder->kind, holder->version, holder->what, holder->count,
                            holder->text);
}
inline Ref to_python(const tn_member_info* member) {
    return fields_to_python(member->kind, member->name, member->signature, member->origin,
                            member->description, member->access);
}

template <Integer T> struct Parameter<T> : Input<T> {
    void read(PyObject* object) {
        this->value = static_cast<T>(PyLong_AsLongLong(object));
        if (PyErr_Occurred()) throw PythonError();
    }
};

template <> struct Parameter<PyObject*> : Input<PyObject*> {
    void read(PyObject* object) noexcept { value = object; }
};

template <> struct Parameter<const char*> : Input<const char*> {
    void read(PyObject* object) {
        if (object == Py_None) return;
        if (!PyUnicode_Check(object))
            throw Failure{TN_WRONG_TYPE, "expected a str but got " + type_name_of(object)};
        const std::string_view bytes = bytes_of(text = Ref::share(object));
        if (bytes.find('\0') != std::string_view::npos)
            throw Failure{TN_INVALID_ARGUMENT, "a name or a path cannot contain a NUL"};
        value = bytes.data();
    }

    Ref text;
};

template <Opaque T> struct Parameter<T*> : Input<T*> {
    void read(PyObject* object) { this->value = pointer_in<T>(object); }
};

// An instance of a Python class that implements an interface serves as an object too.
template <> struct Parameter<tn_object*> : Input<tn_object*> {
    void read(PyObject* object) {
        Target* const target = target_of(object);
        static const Shape& reference = Shape::parse("ref");
        value =
            target ? use.emplace(*target).object() : encoder.encode(object, reference).as.object;
    }

    std::optional<Target::Use> use;
    Encoder encoder;
};
template <> struct Parameter<const tn_object*> : Parameter<tn_object*> {};

template <> struct Parameter<tn_value> : Input<tn_value> {
    void read(PyObject* object) { value = encoder.encode(object, Shape::any()); }

    Encoder encoder;
};

// Python gives a list of tuples (name, value, context), where `context` begins the message if the
// value does not fit.
template <> struct Parameter<std::span<const tn_setting>> {
    void read(PyObject* object) {
        const Items items(object);
        for (std::size_t i = 0; i < items.size(); ++i) {
            const Items parts(items[i]);
            Parameter<const char*>& name = names.emplace_back();
            name.read(parts[0]);
            settings.push_back(
                {name.value, explain([&] { return text_of(parts[2]); },
                                     [&] { return encoder.encode(parts[1], Shape::any()); })});
        }
    }
    std::span<const tn_setting> get() const noexcept { return settings; }

    std::vector<Parameter<const char*>> names;
    std::vector<tn_setting> settings;
    Encoder encoder;
};

// Arguments are given as settings are, and their names are ignored.
template <> struct Parameter<std::span<const tn_value>> {
    void read(PyObject* object) {
        named.read(object);
        for (const tn_setting& each : named.settings) values.push_back(each.value);
    }
    std::span<const tn_value> get() const noexcept { return values; }

    Parameter<std::span<const tn_setting>> named;
    std::vector<tn_value> values;
};

// Python gives a list of tuples (plugin, path).
template <> struct Parameter<std::span<const tn_replacement>> {
    void read(PyObject* object) {
        const Items items(object);
        for (std::size_t i = 0; i < items.size(); ++i) {
            const Items parts(items[i]);
            paths.emplace_back().read(parts[1]);
            replacements.push_back({pointer_in<tn_plugin>(parts[0]), paths.back().value});
        }
    }
    std::span<const tn_replacement> get() const noexcept { return replacements; }

    std::vector<Parameter<const char*>> paths;
    std::vector<tn_replacement> replacements;
};

template <class T> struct Returned : Output<T> {
    Ref take() const { return to_python(this->value); }
};

template <Integer T> struct Parameter<T*> : Returned<T> {};

template <Opaque T> struct Parameter<T**> : Output<T*> {
    ~Parameter() {
        if constexpr (!std::is_const_v<T>) {
            if (!this->value) return;
            const WithoutGil unlocked;
            release_of<T>(this->value);
        }
    }
    Ref take() {
        if constexpr (std::is_const_v<T>)
            return to_python(this->value);
        else
            return adopt_handle(std::exchange(this->value, nullptr));
    }
};

template <> struct Parameter<tn_object**> : Output<tn_object*> {
    ~Parameter() { OwnedValue::adopt(TN_KIND_OBJECT, value); }
    Ref take() { return to_python(std::exchange(value, nullptr)); }
};

template <> struct Parameter<tn_value*> : Output<tn_value> {
    ~Parameter() { clear_values({&value, 1}); }
    Ref take() const { return to_python(value); }
};

template <> struct Parameter<ShapedValue*> : Output<ShapedValue> {
    ~Parameter() { clear_values({&value.value, 1}); }
    Ref take() const {
        return decode(value.value, value.shape != 0 ? Shape::of(value.shape) : Shape::any(),
                      value.containers);
    }
};

template <class T> struct Parameter<const T* const**> : Output<const T* const*> {
    ~Parameter() { tn_list_free(static_cast<const void*>(this->value)); }
    Ref take() const {
        std::size_t size = 0;
        while (this->value[size]) ++size;
        return make_list(size, [this](std::size_t i) { return to_python(this->value[i]); });
    }
};

template <> struct Parameter<tn_error**> {};

template <class P>
concept IsInput = requires(P parameter) { parameter.read(nullptr); };
template <class P>
concept IsOutput = requires(P parameter) { parameter.take(); };

template <class Result, class... Types>
Ref call_with_python(Result (*function)(Types...), std::span<PyObject* const> given) {
    if (given.size() != (std::size_t{0} + ... + IsInput<Parameter<Types>>))
        throw Failure{TN_INVALID_ARGUMENT, "the number of arguments is wrong"};
    std::tuple<Parameter<Types>...> parameters;
    const auto for_each = [&](auto visit) {
        std::apply([&](auto&... each) { (..., visit(each)); }, parameters);
    };
    for_each([&, next = std::size_t{0}]<class P>(P& each) mutable {
        if constexpr (IsInput<P>) each.read(given[next++]);
    });
    const auto call = [&](tn_error** error) {
        const auto argument = [error]<class P>(P& each) {
            if constexpr (IsInput<P> || IsOutput<P>)
                return each.get();
            else
                return error;
        };
        return std::apply([&](auto&... each) { return function(argument(each)...); }, parameters);
    };
    std::vector<Ref> results;
    if constexpr (std::is_same_v<Result, Ref>) {
        results.push_back(call(nullptr));
    } else if constexpr (std::is_void_v<Result> || std::is_same_v<Result, tn_status>) {
        call_tenon(call);
    } else {
        std::conditional_t<std::is_same_v<Result, tn_object*>, Parameter<tn_object**>,
                           Returned<Result>>
            result;
        call_tenon([&](tn_error** error) { result.value = call(error); });
        results.push_back(result.take());
    }
    for_each([&]<class P>(P& each) {
        if constexpr (IsOutput<P>) results.push_back(each.take());
    });
    if (results.size() < 2) return results.empty() ? none() : results[0];
    return Ref::adopt(
        PyList_AsTuple(make_list(results.size(), [&](std::size_t i) { return results[i]; }).get()));
}

// Describes the Python function for a function of the C API, or for one that is written like it.
template <auto Function> PyMethodDef bind(const char* name) noexcept {
    const auto entry = +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) noexcept {
        return for_python([&] {
            return call_with_python(Function, {arguments, static_cast<std::size_t>(count)});
        });
    };
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<tn_fn>(entry)), METH_FASTCALL,
            nullptr};
}

} // namespace tenon::python
