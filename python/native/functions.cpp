#include "functions.hpp"

#include <algorithm>
#include <cstring>

#include <pthread.h>

#include "decoder.hpp"
#include "encoder.hpp"
#include "errors.hpp"

namespace tenon::python {
namespace {

// Python code may keep whatever it is given, so it gets a copy of a writable buffer. The copy is
// written back when the call ends.
class LentBuffer {
public:
    explicit LentBuffer(tn_value original)
        : original_(original),
          bytes_(tn_value_size(original) * number_info[tn_value_number(original)].size),
          copy_(Ref::adopt(PyByteArray_FromStringAndSize(static_cast<const char*>(original.as.data),
                                                         static_cast<Py_ssize_t>(bytes_)))),
          pinned_(copy_.get()) {}
    ~LentBuffer() {
        stop_if_abandoned();
        if (bytes_ > 0 && pinned_.view.obj)
            std::memcpy(const_cast<void*>(original_.as.data), pinned_.view.buf, bytes_);
    }

    Ref view() const {
        const Ref bytes = Ref::adopt(PyMemoryView_FromObject(copy_.get()));
        return Ref::adopt(PyObject_CallMethod(bytes.get(), "cast", "s",
                                              number_info[tn_value_number(original_)].format));
    }

private:
    const tn_value original_;
    const std::size_t bytes_;
    const Ref copy_;
    const Buffer pinned_;
};

// Python's limit on recursion counts only its own frames, and C++'s may be far larger.
void check_stack() {
    static constexpr std::size_t ample = std::size_t{256} << 10;
    static thread_local const std::span<const char> last_part = [] {
        pthread_attr_t attributes;
        void* lowest = nullptr;
        std::size_t size = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &lowest, &size);
            pthread_attr_destroy(&attributes);
        }
        return std::span(static_cast<const char*>(lowest), std::min(ample, size / 4));
    }();
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (here - reinterpret_cast<std::uintptr_t>(last_part.data()) >= last_part.size()) return;
    PyErr_SetString(PyExc_RecursionError,
                    "calls between Python and C++ nest too deep for this thread's stack");
    throw PythonError();
}

// A typed caller's struct, enum or variant knows its own version. A dynamic caller may give a map
// or a name instead, which nobody has converted yet; see Shape::for_callback().
Ref decode_argument(tn_value argument, const Shape& shape) {
    OwnedValue converted;
    if (!shape.has_labels() || tn_value_shape(argument) != 0) return decode(argument, shape);
    checked(tn_value_convert, argument, shape.id, &converted.value);
    return decode(converted.value, shape);
}

OwnedValue run_callback(const Ref& callable, const Shape& call, const tn_value* arguments) {
    std::vector<std::unique_ptr<LentBuffer>> buffers;
    const Ref list = make_list(call.parts.size() - 1, [&](std::size_t i) {
        if (call.part(i + 1).kind == TN_SHAPE_BUFFER)
            return buffers.emplace_back(std::make_unique<LentBuffer>(arguments[i]))->view();
        return explain([i] { return "argument " + std::to_string(i + 1); },
                       [&] { return decode_argument(arguments[i], call.part(i + 1)); });
    });
    const Ref returned = Ref::adopt(
        PyObject_CallObject(callable.get(), Ref::adopt(PyList_AsTuple(list.get())).get()));
    const auto name = [&] { return text_of(call_hook("name_of_callable", callable).get()); };
    // Nobody would await the coroutine, so its code would silently never run.
    if (returned.get() != Py_None &&
        PyObject_TypeCheck(returned.get(), reinterpret_cast<PyTypeObject*>(hook("Coroutine"))))
        throw Failure{TN_WRONG_TYPE, name() + " has returned a coroutine, which C++ cannot await"};
    OwnedValue result;
    if (call.part().kind == TN_SHAPE_VOID) return result;
    Encoder encoder;
    explain([&] { return "the result of " + name(); },
            [&] {
                checked(tn_value_copy, encoder.encode(returned.get(), call.part()), &result.value);
            });
    return result;
}

struct Callback {
    Callback(PyObject* object, const Shape& signature) : callable(object), call(signature) {}

    const Kept callable;
    const Shape& call;
};

tn_value invoke_callback(tn_fn, void* context, const tn_value* arguments) {
    const auto& callback = *static_cast<const Callback*>(context);
    return call_python(&callback.callable, nullptr, callback.call, arguments);
}

} // namespace

// A call that has no result to give is skipped in silence once Python is exiting.
tn_value call_python(const Kept* callee, PyObject* method, const Shape& call,
                     const tn_value* arguments) noexcept {
    tn_value result = tn_value_none();
    const WithGil locked;
    if (!locked || (callee && !callee->get())) {
        if (call.part().kind != TN_SHAPE_VOID)
            tn_raise(tn_error_new(TN_WRONG_STATE, "Python is exiting"));
        return result;
    }
    for_tenon(locked, [&] {
        if (!callee) throw Failure{TN_WRONG_STATE, "the object has no Python instance yet"};
        check_stack();
        const Ref callable = method ? Ref::adopt(PyObject_GetAttr(callee->get(), method))
                                    : Ref::share(callee->get());
        result = run_callback(callable, call, arguments).detach();
    });
    return result;
}

OwnedValue make_function(PyObject* callable, const Shape& call) {
    auto callback = std::make_unique<Callback>(callable, call);
    const tn_function_desc desc{
        sizeof desc,     call.for_callback().id, TN_FUNCTION_DETACHED,     nullptr,
        invoke_callback, callback.get(),         delete_with_gil<Callback>};
    OwnedValue function;
    call_tenon([&](tn_error** error) {
        tn_object* made = nullptr;
        if (tn_function_new(nullptr, &desc, &made, error) != TN_OK) return;
        function.value = OwnedValue::adopt(TN_KIND_FUNCTION, made).detach();
        std::ignore = callback.release(); // The function owns it now.
    });
    return function;
}

} // namespace tenon::python
