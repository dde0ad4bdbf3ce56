#include "functions.hpp"

#include <cstring>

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

OwnedValue run_callback(const Ref& callable, const Shape& call, const tn_value* arguments) {
    std::vector<std::unique_ptr<LentBuffer>> buffers;
    const Ref list = make_list(call.parts.size() - 1, [&](std::size_t i) {
        if (call.part(i + 1).kind == TN_SHAPE_BUFFER)
            return buffers.emplace_back(std::make_unique<LentBuffer>(arguments[i]))->view();
        return explain([i] { return "argument " + std::to_string(i + 1); },
                       [&] { return decode(arguments[i], call.part(i + 1)); });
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
    if (!locked || !callee || !callee->get()) {
        if (call.part().kind != TN_SHAPE_VOID)
            tn_raise(tn_error_new(TN_WRONG_STATE, "Python is exiting"));
        return result;
    }
    const auto body = [&] {
        const Ref callable = method ? Ref::adopt(PyObject_GetAttr(callee->get(), method))
                                    : Ref::share(callee->get());
        result = run_callback(callable, call, arguments).detach();
        return none();
    };
    if (PyObject* const outcome = for_python(body))
        Py_DECREF(outcome);
    else
        tn_raise(error_from_exception(locked));
    return result;
}

OwnedValue make_function(PyObject* callable, const Shape& call) {
    auto callback = std::make_unique<Callback>(callable, call);
    const tn_function_desc desc{sizeof desc,     call.id,        TN_FUNCTION_DETACHED,     nullptr,
                                invoke_callback, callback.get(), delete_with_gil<Callback>};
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
