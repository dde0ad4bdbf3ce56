// Wraps the parts of CPython's stable ABI that the whole module uses. Every function in this folder
// needs the GIL, unless it says otherwise.
#pragma once

#include <Python.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "gil.hpp"

namespace tenon::python {

// This is thrown while a Python exception is set.
struct PythonError {};

// Owns one reference to a Python object, or is empty.
class Ref {
public:
    Ref() = default;
    Ref(const Ref& other) noexcept : object_(Py_XNewRef(other.object_)) {}
    Ref(Ref&& other) noexcept : object_(other.detach()) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (!object_) return;
        stop_if_abandoned();
        Py_DECREF(object_);
    }

    // Takes the new reference that a function of CPython has returned, and throws if that is null.
    static Ref adopt(PyObject* result) {
        if (!result) throw PythonError();
        return Ref(result);
    }
    static Ref share(PyObject* object) noexcept { return Ref(Py_XNewRef(object)); }

    explicit operator bool() const noexcept { return object_ != nullptr; }
    PyObject* get() const noexcept { return object_; }
    PyObject* detach() noexcept { return std::exchange(object_, nullptr); }

private:
    explicit Ref(PyObject* object) noexcept : object_(object) {}

    PyObject* object_ = nullptr;
};

// Throws if `status`, which a function of CPython has returned, is negative.
template <class Status> Status check(Status status) {
    if (status < 0) throw PythonError();
    return status;
}

inline Ref none() noexcept { return Ref::share(Py_None); }
inline Ref make_bool(bool truth) noexcept { return Ref::share(truth ? Py_True : Py_False); }
inline Ref make_int(unsigned long long number) {
    return Ref::adopt(PyLong_FromUnsignedLongLong(number));
}

// Bytes that are not UTF-8 become lone surrogates, as they do in file names.
Ref make_string(std::string_view text);

// Returns the bytes of a `str`, of which make_string() would make an equal `str`. They belong to
// `text`, which may have been replaced with another object.
std::string_view bytes_of(Ref& text);

// Returns `str(object)`, for a message.
std::string text_of(PyObject* object);
std::string type_name_of(PyObject* object);

template <class... Items> Ref make_tuple(const Items&... items) {
    return Ref::adopt(PyTuple_Pack(sizeof...(items), items.get()...));
}

// Returns a list of what `make` returns for each index.
template <class Make> Ref make_list(std::size_t size, Make make) {
    Ref list = Ref::adopt(PyList_New(0));
    for (std::size_t i = 0; i < size; ++i) check(PyList_Append(list.get(), make(i).get()));
    return list;
}

// Holds the items that a collection had at one moment, whatever other threads do to it afterwards.
class Items {
public:
    explicit Items(PyObject* collection) : tuple_(Ref::adopt(PySequence_Tuple(collection))) {}

    std::size_t size() const noexcept {
        return static_cast<std::size_t>(PyTuple_Size(tuple_.get()));
    }
    PyObject* operator[](std::size_t index) const noexcept {
        return PyTuple_GetItem(tuple_.get(), static_cast<Py_ssize_t>(index));
    }

private:
    Ref tuple_;
};

// The Python half of the package gives this module the functions and classes that it needs, by
// putting them in the dictionary `_native.hooks`.
PyObject* hooks();
PyObject* hook(const char* name);

template <class... Arguments> Ref call_hook(const char* name, const Arguments&... arguments) {
    return Ref::adopt(PyObject_CallFunctionObjArgs(hook(name), arguments.get()..., nullptr));
}

// Makes a type from its slots, which need no terminator. Python code cannot create its instances.
PyTypeObject* make_type(const char* name, std::size_t size, unsigned long flags,
                        std::initializer_list<PyType_Slot> slots);

template <class Function> PyType_Slot slot(int id, Function* function) noexcept {
    return {id, reinterpret_cast<void*>(function)};
}

// The layout of a Python object that holds a C++ object.
template <class T> struct Holder {
    static T& of(PyObject* self) noexcept { return reinterpret_cast<Holder*>(self)->content; }

    static Ref make(PyTypeObject* type, T moved) {
        Ref self = Ref::adopt(PyType_GenericAlloc(type, 0));
        new (&of(self.get())) T(std::move(moved));
        return self;
    }

    // This is the type's tp_dealloc. The content goes last, since its destructor may run any code.
    static void destroy(PyObject* self) noexcept {
        PyTypeObject* const type = Py_TYPE(self);
        const bool is_collected = PyType_IS_GC(type);
        if (is_collected) PyObject_GC_UnTrack(self);
        const T last(std::move(of(self)));
        of(self).~T();
        is_collected ? PyObject_GC_Del(self) : PyObject_Free(self);
        Py_DECREF(reinterpret_cast<PyObject*>(type));
    }

    PyObject header;
    T content;
};

} // namespace tenon::python
