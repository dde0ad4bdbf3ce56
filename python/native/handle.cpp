#include "handle.hpp"

namespace tenon::python {
namespace {

struct Releaser {
    void operator()(void* pointer) const noexcept {
        const WithoutGil unlocked;
        release(pointer);
    }

    Release release;
};

using Handle = std::unique_ptr<void, Releaser>;

PyObject* address_of_handle(PyObject* self) noexcept {
    return PyLong_FromVoidPtr(Holder<Handle>::of(self).get());
}

} // namespace

PyTypeObject* handle_type() {
    static PyTypeObject* const type = make_type(
        "tenon._native.Handle", sizeof(Holder<Handle>), 0,
        {slot(Py_tp_dealloc, Holder<Handle>::destroy), slot(Py_nb_int, address_of_handle)});
    return type;
}

Ref adopt_handle(void* pointer, Release release) {
    return pointer ? Holder<Handle>::make(handle_type(), Handle(pointer, {release})) : none();
}

void* pointer_in(PyObject* handle, Release release) {
    if (Py_TYPE(handle) != handle_type() ||
        Holder<Handle>::of(handle).get_deleter().release != release)
        throw Failure{TN_WRONG_TYPE,
                      "this " + type_name_of(handle) + " is not the handle that is needed"};
    return Holder<Handle>::of(handle).get();
}

} // namespace tenon::python
