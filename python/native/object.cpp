#include "object.hpp"

#include <structmember.h>

#include "calls.hpp"
#include "decoder.hpp"
#include "encoder.hpp"
#include "errors.hpp"
#include "handle.hpp"
#include "instances.hpp"

namespace tenon::python {
namespace {

struct Wrapper {
    PyObject* weak_references = nullptr; // This must come first; see object_type().
    std::shared_ptr<Target> target;
    std::shared_ptr<const Members> members; // It is null until the first attribute is used.
    std::vector<Ref> bound_methods;         // These have the indices of their members.
};

TN_SLOW void refresh_members(Wrapper& wrapper, bool bypasses_cache) {
    std::shared_ptr<const Members> members = Members::of(*wrapper.target, bypasses_cache);
    const std::vector<Ref> outdated = std::exchange(wrapper.bound_methods, {});
    wrapper.members.swap(members);
}

// The result is valid only until Python code runs, or the GIL is given up.
TN_INLINE const Member* find_member(Wrapper& wrapper, PyObject* name) {
    const std::uint64_t revision = tn_object_revision(wrapper.target->object());
    if (revision == 0) return nullptr;
    if (!wrapper.members || wrapper.members->revision != revision) [[unlikely]]
        refresh_members(wrapper, false);
    return wrapper.members->find(name);
}

TN_SLOW Ref bind_and_remember(PyObject* self, const Member& method) {
    Wrapper& wrapper = Holder<Wrapper>::of(self);
    const std::shared_ptr<const Members> members = wrapper.members;
    Ref bound =
        bind_method(wrapper.target, reinterpret_cast<PyObject*>(Py_TYPE(self)), *members, method);
    if (wrapper.members == members) {
        wrapper.bound_methods.resize(members->size());
        wrapper.bound_methods[method.index] = bound;
    }
    return bound;
}

std::string name_of_property(const Target::Use& use, tn_quark name) {
    return std::string(tn_object_type_name(use.object())) + '.' + tn_quark_text(name);
}

TN_SLOW Ref read_property(Target& target, tn_quark name, const Shape& shape) {
    const Target::Use use(target);
    OwnedValue value;
    call_tenon([&](tn_error** error) {
        tn_object_get(use.object(), tn_quark_text(name), &value.value, error);
    });
    return explain([&] { return "cannot get " + name_of_property(use, name); },
                   [&] { return decode(value.value, shape, Containers::ReadOnly); });
}

void write_property(Target& target, tn_quark name, const Shape& shape, PyObject* object) {
    const Target::Use use(target);
    Encoder encoder;
    const tn_value value = explain([&] { return "cannot set " + name_of_property(use, name); },
                                   [&] { return encoder.encode(object, shape); });
    call_tenon(
        [&](tn_error** error) { tn_object_set(use.object(), tn_quark_text(name), value, error); });
}

// CPython's own look-up serves private names, and refuses a name that is no string.
bool is_private(PyObject* name) noexcept {
    return !PyUnicode_Check(name) ||
           (PyUnicode_GetLength(name) > 0 && PyUnicode_ReadChar(name, 0) == '_');
}

bool is_property_with(const Member* member, std::uint32_t access) noexcept {
    return member && member->kind == TN_MEMBER_PROPERTY && (member->access & access);
}

// Methods and properties are served here. The hooks serve links, signals, children, and the
// attributes of tenon.Object itself.
PyObject* get_attribute(PyObject* self, PyObject* name) noexcept {
    return for_python([&] {
        Wrapper& wrapper = Holder<Wrapper>::of(self);
        const Member* const member = find_member(wrapper, name);
        if (member && member->kind == TN_MEMBER_METHOD) {
            const std::vector<Ref>& bound = wrapper.bound_methods;
            return member->index < bound.size() && bound[member->index]
                       ? bound[member->index]
                       : bind_and_remember(self, *member);
        }
        if (is_property_with(member, TN_ACCESS_READ)) {
            // Giving up the GIL would take longer than all the rest of such a read.
            tn_value value; // NOLINT(*-member-init): it is read only once it has been written.
            if (tn_object_try_get(wrapper.target->object(), member->name, &value))
                return decode(value, *member->shape);
            return read_property(*wrapper.target, member->name, *member->shape);
        }
        if (!member && is_private(name)) return Ref::adopt(PyObject_GenericGetAttr(self, name));
        return call_hook("get_attribute", Ref::share(self), Ref::share(name));
    });
}

int set_attribute(PyObject* self, PyObject* name, PyObject* value) noexcept {
    PyObject* const outcome = for_python([&] {
        Wrapper& wrapper = Holder<Wrapper>::of(self);
        const Member* const member = find_member(wrapper, name);
        if (!member && is_private(name)) {
            check(PyObject_GenericSetAttr(self, name, value));
        } else if (!value) {
            call_hook("delete_attribute", Ref::share(self), Ref::share(name));
        } else if (is_property_with(member, TN_ACCESS_WRITE)) {
            const tn_quark property = member->name;
            const Shape& shape = *member->shape;
            try {
                write_property(*wrapper.target, property, shape, value);
            } catch (const Failure&) {
                // A proxy keeps its revision when a server reloads the real object.
                if (!tn_object_is_remote(wrapper.target->object())) throw;
                refresh_members(wrapper, true);
                const Member* const now = wrapper.members->find(name);
                if (!is_property_with(now, TN_ACCESS_WRITE) || now->shape == &shape) throw;
                write_property(*wrapper.target, property, *now->shape, value);
            }
        } else {
            call_hook("set_attribute", Ref::share(self), Ref::share(name), Ref::share(value));
        }
        return none();
    });
    Py_XDECREF(outcome);
    return outcome ? 0 : -1;
}

int visit_wrapper(PyObject* self, visitproc visit, void* arg) noexcept {
    Py_VISIT(Py_TYPE(self));
    for (const Ref& each : Holder<Wrapper>::of(self).bound_methods) Py_VISIT(each.get());
    return 0;
}

void destroy_wrapper(PyObject* self) noexcept {
    PyObject_GC_UnTrack(self);
    Wrapper& wrapper = Holder<Wrapper>::of(self);
    if (wrapper.target->wrapper == self) wrapper.target->wrapper = nullptr;
    if (wrapper.weak_references) PyObject_ClearWeakRefs(self);
    Holder<Wrapper>::destroy(self);
}

// CPython may put off the deallocation of an object that has no references.
PyObject* living_wrapper(const Target& target) noexcept {
    return target.wrapper && Py_REFCNT(target.wrapper) > 0 ? target.wrapper : nullptr;
}

} // namespace

PyTypeObject* object_type() {
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, sizeof(PyObject), READONLY, nullptr}, {}};
    static PyTypeObject* const type = make_type("tenon._native.Reference", sizeof(Holder<Wrapper>),
                                                Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
                                                {slot(Py_tp_dealloc, destroy_wrapper),
                                                 slot(Py_tp_traverse, visit_wrapper),
                                                 slot(Py_tp_getattro, get_attribute),
                                                 slot(Py_tp_setattro, set_attribute),
                                                 {Py_tp_members, static_cast<void*>(members)}});
    return type;
}

// NOLINTNEXTLINE(*-exception-escape): the type was made when the module was imported.
Target* target_of(PyObject* object) noexcept {
    return PyObject_TypeCheck(object, object_type()) ? Holder<Wrapper>::of(object).target.get()
                                                     : nullptr;
}

Ref declared_member(PyObject* object, PyObject* attribute) {
    const Member* const found =
        target_of(object) ? find_member(Holder<Wrapper>::of(object), attribute) : nullptr;
    if (!found || !found->shape) return none();
    const Member member = *found;
    return make_tuple(make_int(member.kind), make_string(tn_quark_text(member.name)),
                      make_string(tn_shape_text(member.shape->id)), make_string(member.origin),
                      make_string(member.description), make_int(member.access));
}

Ref wrap_as_object(tn_value handle) {
    const std::shared_ptr<Target> target = Target::of(handle);
    if (PyObject* const known = living_wrapper(*target)) return Ref::share(known);
    const tn_kind kind = tn_value_kind(handle);
    const Ref type = kind == TN_KIND_OBJECT
                         ? call_hook("class_of_type", make_handle(tn_object_type(handle.as.object)))
                         : Ref::share(hook(kind == TN_KIND_FUNCTION ? "Function" : "Box"));
    Ref made = Holder<Wrapper>::make(reinterpret_cast<PyTypeObject*>(type.get()),
                                     {nullptr, target, {}, {}});
    // Another thread may have made one while the hook or the garbage collector ran.
    if (PyObject* const known = living_wrapper(*target)) return Ref::share(known);
    target->wrapper = made.get();
    return made;
}

Ref wrap(tn_value handle) {
    PyObject* const instance = instance_of_object(handle.as.object);
    return instance ? Ref::share(instance) : wrap_as_object(handle);
}

} // namespace tenon::python
