#include "calls.hpp"

#include <tenon/remote.h>

#include "decoder.hpp"
#include "encoder.hpp"
#include "errors.hpp"
#include "object.hpp"

namespace tenon::python {
namespace {

constexpr std::size_t most_arguments = 12;
using Arguments = std::array<tn_value, most_arguments>;

std::string name_of_callee(const Target& target, tn_quark name) {
    if (name == 0) return "the function";
    return std::string(tn_object_type_name(target.object())) + '.' + tn_quark_text(name);
}

[[noreturn]] TN_COLD void fail_count(const Shape* call, std::size_t count) {
    const std::size_t wanted = call ? call->parts.size() - 1 : most_arguments;
    throw Failure{TN_INVALID_ARGUMENT,
                  (call ? "it is " + call->brief() + " and takes " : "a call takes at most ") +
                      std::to_string(wanted) + (wanted == 1 ? " argument" : " arguments") +
                      ", not " + std::to_string(count)};
}

TN_INLINE void encode_arguments(Encoder& encoder, const Shape* call,
                                std::span<PyObject* const> given, Arguments& values) {
    if (given.size() > most_arguments || (call && given.size() + 1 != call->parts.size()))
        fail_count(call, given.size());
    for (std::size_t i = 0; i < given.size(); ++i)
        values[i] = explain(
            [i] { return "argument " + std::to_string(i + 1); },
            [&] { return encoder.encode(given[i], call ? call->part(i + 1) : Shape::any()); });
}

// `find_new_signature` is called if the arguments do not fit, and returns null if there is none.
template <class FindNewSignature>
TN_INLINE Ref encode_and_call(Target& target, tn_quark name, const Shape* call,
                              std::span<PyObject* const> given,
                              FindNewSignature find_new_signature) {
    const Target::Use use(target);
    Encoder encoder;
    Arguments values; // NOLINT(*-member-init): encode_arguments() fills those that are read.
    try {
        encode_arguments(encoder, call, given, values);
    } catch (Failure& failure) {
        if (const Shape* const changed = find_new_signature())
            return call_target(target, name, changed, given);
        failure.message.insert(0, "cannot call " + name_of_callee(target, name) + ": ");
        throw;
    }
    OwnedValue result;
    call_tenon([&](tn_error** error) {
        name != 0
            ? tn_object_call_quark(use.object(), name, values.data(), given.size(), &result.value,
                                   error)
            : tn_function_call(use.object(), values.data(), given.size(), &result.value, error);
    });
    return explain([&] { return "the result of " + name_of_callee(target, name); },
                   [&] { return decode(result.value, call ? call->part() : Shape::any()); });
}

// The `self` of a bound method. CPython calls a built-in function faster than any other callable
// that the stable ABI can make.
struct BoundMethod {
    // Looks the method up again, in the members that the object has now.
    void refresh(bool bypasses_cache) {
        const std::shared_ptr<const Members> members = Members::of(*target, bypasses_cache);
        const Member* const method = members->find(attribute.get());
        call = method && method->kind == TN_MEMBER_METHOD ? method->shape : nullptr;
        revision = members->revision;
    }

    std::shared_ptr<Target> target;
    std::uint64_t revision;
    const Shape* call;
    tn_quark name;
    Ref attribute;
    Ref owner;
    Ref documentation;
    PyMethodDef definition;
};

PyObject* call_bound_method(PyObject* self, PyObject* const* arguments, Py_ssize_t count) noexcept {
    return for_python([&] {
        BoundMethod& method = Holder<BoundMethod>::of(self);
        if (tn_object_revision(method.target->object()) != method.revision) [[unlikely]]
            method.refresh(false);
        // A proxy keeps its revision when a server reloads the real object.
        const auto find_new_signature = [&method, old = method.call] {
            if (tn_object_is_remote(method.target->object())) method.refresh(true);
            return method.call == old ? nullptr : method.call;
        };
        return encode_and_call(*method.target, method.name, method.call,
                               {arguments, static_cast<std::size_t>(count)}, find_new_signature);
    });
}

int visit_bound_method(PyObject* self, visitproc visit, void* arg) noexcept {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(Holder<BoundMethod>::of(self).owner.get());
    return 0;
}

} // namespace

PyTypeObject* bound_method_type() {
    static PyTypeObject* const type =
        make_type("tenon.Object", sizeof(Holder<BoundMethod>), Py_TPFLAGS_HAVE_GC,
                  {slot(Py_tp_dealloc, Holder<BoundMethod>::destroy),
                   slot(Py_tp_traverse, visit_bound_method)});
    return type;
}

Ref bind_method(std::shared_ptr<Target> target, PyObject* owner, const Members& members,
                const Member& method) {
    if (!method.documentation)
        method.documentation = call_hook("document_method", method.attribute,
                                         method.shape ? method.shape->python_id() : none(),
                                         make_string(method.description));
    const char* const name = PyUnicode_AsUTF8AndSize(method.attribute.get(), nullptr);
    const char* const text = PyUnicode_AsUTF8AndSize(method.documentation.get(), nullptr);
    if (!name || !text) throw PythonError();
    const auto function = reinterpret_cast<PyCFunction>(reinterpret_cast<tn_fn>(call_bound_method));
    const Ref self =
        Holder<BoundMethod>::make(bound_method_type(), {std::move(target),
                                                        members.revision,
                                                        method.shape,
                                                        method.name,
                                                        method.attribute,
                                                        Ref::share(owner),
                                                        method.documentation,
                                                        {name, function, METH_FASTCALL, text}});
    return Ref::adopt(PyCFunction_New(&Holder<BoundMethod>::of(self.get()).definition, self.get()));
}

Ref unbind_method(PyObject* callable) {
    PyObject* const self = PyCFunction_Check(callable) ? PyCFunction_GetSelf(callable) : nullptr;
    if (!self || Py_TYPE(self) != bound_method_type()) return none();
    const BoundMethod& method = Holder<BoundMethod>::of(self);
    const Target::Use use(*method.target);
    return make_tuple(wrap_as_object(method.target->value()),
                      make_string(tn_quark_text(method.name)));
}

Ref call_target(Target& target, tn_quark name, const Shape* call,
                std::span<PyObject* const> arguments) {
    return encode_and_call(target, name, call, arguments, []() -> const Shape* { return nullptr; });
}

} // namespace tenon::python
