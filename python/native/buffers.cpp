#include "buffers.hpp"

#include <bit>

#include "errors.hpp"
#include "shape.hpp"

namespace tenon::python {
namespace {

struct Numbers {
    OwnedValue owner;
    Py_ssize_t count;
    Py_ssize_t stride;
};

// Copies of an owned value share their memory, so the buffer is read-only.
int lend_numbers(PyObject* self, Py_buffer* view, int flags) noexcept {
    Numbers& numbers = Holder<Numbers>::of(self);
    const tn_value value = numbers.owner.value;
    if (PyBuffer_FillInfo(view, self, const_cast<void*>(value.as.data),
                          numbers.count * numbers.stride, 1, flags) < 0)
        return -1;
    view->itemsize = numbers.stride;
    if (view->format) view->format = const_cast<char*>(number_info[tn_value_number(value)].format);
    if (view->shape) view->shape = &numbers.count;
    if (view->strides) view->strides = &numbers.stride;
    return 0;
}

} // namespace

// NumPy refuses to export some types of elements, such as dates.
Buffer::Buffer(PyObject* object) {
    if (!PyObject_CheckBuffer(object) || PyObject_GetBuffer(object, &view, PyBUF_FULL_RO) == 0)
        return;
    view = {};
    if (!PyErr_ExceptionMatches(PyExc_Exception)) throw PythonError();
    PyErr_Clear();
}

Buffer::~Buffer() {
    stop_if_abandoned();
    PyBuffer_Release(&view);
}

std::optional<tn_number> Buffer::number() const noexcept {
    if (!view.obj) return std::nullopt;
    std::string_view format = view.format ? view.format : "B";
    const char own_order = std::endian::native == std::endian::little ? '<' : '>';
    if (format.starts_with('@') || format.starts_with('=') || format.starts_with(own_order))
        format.remove_prefix(1);
    const auto is_one_of = [format](std::string_view codes) {
        return format.size() == 1 && codes.find(format) != std::string_view::npos;
    };
    const tn_kind kind = is_one_of("bhilqn")    ? TN_KIND_INT
                         : is_one_of("BHILQNc") ? TN_KIND_UINT
                         : is_one_of("fd")      ? TN_KIND_FLOAT
                                                : TN_KIND_NONE;
    for (std::size_t i = 0; i < std::size(number_info); ++i)
        if (const auto each = static_cast<tn_number>(i);
            kind_of_number(each) == kind && std::cmp_equal(number_info[i].size, view.itemsize))
            return each;
    return std::nullopt;
}

bool Buffer::is_packed() const noexcept {
    return PyBuffer_IsContiguous(&view, 'C') &&
           (view.len == 0 || reinterpret_cast<std::uintptr_t>(view.buf) %
                                     static_cast<std::uintptr_t>(view.itemsize) ==
                                 0);
}

void Buffer::copy_to(void* memory) { check(PyBuffer_ToContiguous(memory, &view, view.len, 'C')); }

PyTypeObject* array_type() {
    static PyTypeObject* const type = make_type(
        "tenon._native.Array", sizeof(Holder<Numbers>), Py_TPFLAGS_BASETYPE,
        {slot(Py_tp_dealloc, Holder<Numbers>::destroy), slot(Py_bf_getbuffer, lend_numbers)});
    return type;
}

Ref make_array(tn_value numbers) {
    Numbers made{{},
                 static_cast<Py_ssize_t>(tn_value_size(numbers)),
                 static_cast<Py_ssize_t>(number_info[tn_value_number(numbers)].size)};
    checked(tn_value_copy, numbers, &made.owner.value);
    return Holder<Numbers>::make(reinterpret_cast<PyTypeObject*>(hook("Array")), std::move(made));
}

} // namespace tenon::python
