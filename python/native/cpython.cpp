#include "cpython.hpp"

#include <vector>

namespace tenon::python {

Ref make_string(std::string_view text) {
    return Ref::adopt(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

std::string_view bytes_of(Ref& text) {
    Py_ssize_t size = 0;
    if (const char* const data = PyUnicode_AsUTF8AndSize(text.get(), &size))
        return {data, static_cast<std::size_t>(size)};
    if (!PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) throw PythonError();
    PyErr_Clear();
    text = Ref::adopt(PyUnicode_AsEncodedString(text.get(), "utf-8", "surrogateescape"));
    return {PyBytes_AsString(text.get()), static_cast<std::size_t>(PyBytes_Size(text.get()))};
}

std::string text_of(PyObject* object) {
    const Ref text = Ref::adopt(PyObject_Str(object));
    const Ref bytes =
        Ref::adopt(PyUnicode_AsEncodedString(text.get(), "utf-8", "backslashreplace"));
    return PyBytes_AsString(bytes.get());
}

std::string type_name_of(PyObject* object) {
    if (object == Py_None) return "None";
    return text_of(Ref::adopt(PyType_GetName(Py_TYPE(object))).get());
}

PyObject* hooks() {
    static PyObject* const all = Ref::adopt(PyDict_New()).detach();
    return all;
}

PyObject* hook(const char* name) {
    if (PyObject* const found = PyDict_GetItemString(hooks(), name)) return found;
    PyErr_Format(PyExc_ImportError, "the package tenon has not defined %s", name);
    throw PythonError();
}

PyTypeObject* make_type(const char* name, std::size_t size, unsigned long flags,
                        std::initializer_list<PyType_Slot> slots) {
    std::vector<PyType_Slot> all(slots);
    all.push_back({});
    PyType_Spec spec{name, static_cast<int>(size), 0,
                     static_cast<unsigned>(flags | Py_TPFLAGS_DISALLOW_INSTANTIATION), all.data()};
    return reinterpret_cast<PyTypeObject*>(Ref::adopt(PyType_FromSpec(&spec)).detach());
}

} // namespace tenon::python
