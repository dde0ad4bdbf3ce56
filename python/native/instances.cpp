// The object holds its instance, so that C++ can keep it. The instance also holds the object,
// through an *anchor* in its dictionary, so that C++'s weak references last as long as the instance
// does. The anchor shows that cycle to the garbage collector whenever nothing else holds the
// object.
#include "instances.hpp"

#include <deque>
#include <map>
#include <unordered_map>

#include "errors.hpp"
#include "functions.hpp"
#include "handle.hpp"

namespace tenon::python {
namespace {

struct Instance;

struct Instances {
    std::unordered_map<const PyObject*, Instance*> by_instance;
    std::unordered_map<const tn_object*, Instance*> by_object;
};

Instances& instances() {
    static auto* const all = new Instances;
    return *all;
}

// An object's state is a pointer to one of these.
struct Instance {
    Instance(PyObject* instance, tn_object* self)
        : kept(instance), address(instance), object(self) {
        checked(tn_weak_new, self, &weak);
        // If two threads make an object for one instance at once, the first is used by both.
        Instance*& known = instances().by_instance[address];
        if (!known || !known->is_alive_as(tn_object_type(self))) known = this;
        instances().by_object[object] = this;
    }
    ~Instance() {
        Instances& all = instances();
        if (const auto found = all.by_instance.find(address);
            found != all.by_instance.end() && found->second == this)
            all.by_instance.erase(found);
        all.by_object.erase(object);
        tn_weak_release(weak);
    }

    bool is_alive_as(const tn_type* type) const noexcept {
        return !is_leaving && tn_object_type(object) == type;
    }

    const Kept kept;
    const PyObject* const address;
    const tn_object* const object;
    tn_weak* weak = nullptr;
    bool is_leaving = false; // The object has been seen without references.
};

Instance*& instance_in(void* state) noexcept { return *static_cast<Instance**>(state); }

// This is the instance for which this thread is creating an object.
thread_local PyObject* arriving_instance = nullptr;

// An object that is created by its type's name gets a new instance of the class.
void attach_instance(void* state) {
    const WithGil locked;
    if (!locked) return tn_raise(tn_error_new(TN_WRONG_STATE, "Python is exiting"));
    for_tenon(locked, [state] {
        tn_object* const self = tn_object_self();
        Ref instance = Ref::share(std::exchange(arriving_instance, nullptr));
        if (!instance) instance = call_hook("make_instance", make_handle(tn_object_type(self)));
        instance_in(state) = new Instance(instance.get(), self);
    });
}

void detach_instance(void* state) { delete_with_gil<Instance>(instance_in(state)); }

// The `data` of a method. Types are never removed, so neither are these.
using Method = std::pair<PyObject*, const Shape*>;

Method& intern_method(PyObject* attribute, const Shape& call) {
    static auto& all = *new std::map<std::pair<std::string, tn_shape>, Method>;
    Method& method = all[{text_of(attribute), call.id}];
    if (!method.first) method = {Py_NewRef(attribute), &call};
    return method;
}

tn_value invoke_method(tn_fn data, void* state, const tn_value* arguments) {
    const auto& [attribute, call] = *reinterpret_cast<const Method*>(data);
    const Instance* const instance = instance_in(state);
    return call_python(instance ? &instance->kept : nullptr, attribute, *call, arguments);
}

struct Anchor {
    OwnedValue object;
};

// The collector calls release_anchor() before it clears the instance. If a weak reference has been
// locked since this function ran, the object then survives, and the collector spares the instance.
int visit_anchor(PyObject* self, visitproc visit, void* arg) noexcept {
    Py_VISIT(Py_TYPE(self));
    const tn_object* const object = Holder<Anchor>::of(self).object.handle();
    if (object && !tn_object_is_shared(object)) Py_VISIT(instance_of_object(object));
    return 0;
}

void release_anchor(PyObject* self) noexcept { Holder<Anchor>::of(self).object = {}; }

// A pickle or a deep copy of the instance has None in place of the anchor.
PyObject* reduce_anchor(PyObject*, PyObject*) noexcept {
    return Py_BuildValue("O()", Py_TYPE(Py_None));
}

// An instance of a class with __slots__ may have no dictionary, and then gets no anchor.
void anchor(PyObject* instance, tn_object* object) {
    PyObject* const found = PyObject_GenericGetDict(instance, nullptr);
    if (!found && PyErr_ExceptionMatches(PyExc_AttributeError)) return PyErr_Clear();
    const Ref dict = Ref::adopt(found);
    PyObject* const old = PyDict_GetItemString(dict.get(), "__tenon__");
    if (old && Py_TYPE(old) == anchor_type() && Holder<Anchor>::of(old).object.handle() == object)
        return;
    const Ref made = Holder<Anchor>::make(
        anchor_type(), {OwnedValue::adopt(TN_KIND_OBJECT, tn_object_retain(object))});
    check(PyDict_SetItemString(dict.get(), "__tenon__", made.get()));
}

OwnedValue existing_object(PyObject* instance, const tn_type* type) {
    const auto found = instances().by_instance.find(instance);
    if (found == instances().by_instance.end() || !found->second->is_alive_as(type)) return {};
    tn_object* const object = tn_weak_lock(found->second->weak);
    found->second->is_leaving = !object;
    return OwnedValue::adopt(TN_KIND_OBJECT, object);
}

} // namespace

PyTypeObject* anchor_type() {
    static PyMethodDef methods[] = {{"__reduce__", reduce_anchor, METH_NOARGS, nullptr}, {}};
    static PyTypeObject* const type =
        make_type("tenon._native.Anchor", sizeof(Holder<Anchor>), Py_TPFLAGS_HAVE_GC,
                  {slot(Py_tp_dealloc, Holder<Anchor>::destroy),
                   slot(Py_tp_traverse, visit_anchor),
                   slot(Py_tp_finalize, release_anchor),
                   {Py_tp_methods, static_cast<void*>(methods)}});
    return type;
}

const tn_type* add_python_type(tn_runtime* runtime, const char* name, PyObject* members) {
    const auto hook_member = [](tn_member_kind kind, void (*call)(void*)) {
        return tn_member{kind, "", "", reinterpret_cast<tn_fn>(call), nullptr, nullptr, 0, 0, 0};
    };
    std::vector<tn_member> all = {
        {TN_MEMBER_FINAL, "", "", nullptr, nullptr, nullptr, 0, 0, 0},
        {TN_MEMBER_STATE, "", "", nullptr, nullptr, nullptr, 0, sizeof(void*), alignof(void*)},
        hook_member(TN_MEMBER_POST_INIT, attach_instance),
        hook_member(TN_MEMBER_DESTRUCTOR, detach_instance)};
    std::deque<std::string> names;
    const Items given(members);
    for (std::size_t i = 0; i < given.size(); ++i) {
        const Items parts(given[i]);
        tn_member& added = all.emplace_back();
        added.name = names.emplace_back(text_of(parts[0])).c_str();
        added.kind = parts.size() == 1 ? TN_MEMBER_INTERFACE : TN_MEMBER_METHOD;
        if (parts.size() == 1) continue;
        const Shape& call = Shape::parse(text_of(parts[1]).c_str());
        added.text = tn_shape_text(call.for_callback().id);
        added.invoke = invoke_method;
        added.data = &intern_method(parts[2], call);
    }
    const tn_type_desc desc{sizeof desc, name, all.data(), all.size(), sizeof(tn_member)};
    const tn_type* type = nullptr;
    call_tenon(
        [&](tn_error** error) { tn_runtime_add_type(runtime, nullptr, &desc, &type, error); });
    return type;
}

OwnedValue object_of_instance(PyObject* instance) {
    const Ref handle =
        call_hook("type_of_class", Ref::share(reinterpret_cast<PyObject*>(Py_TYPE(instance))));
    if (handle.get() == Py_None) return {};
    const auto* const type = pointer_in<const tn_type>(handle.get());
    OwnedValue object = existing_object(instance, type);
    if (!object.handle()) {
        call_tenon([&](tn_error** error) {
            tn_object* made = nullptr;
            arriving_instance = instance;
            tn_type_create(type, nullptr, nullptr, 0, &made, nullptr, error);
            arriving_instance = nullptr;
            object.value = OwnedValue::adopt(TN_KIND_OBJECT, made).detach();
        });
        // Another thread may have made an object for the same instance meanwhile.
        if (OwnedValue first = existing_object(instance, type); first.handle())
            object = std::move(first);
    }
    anchor(instance, object.handle());
    return object;
}

PyObject* instance_of_object(const tn_object* object) {
    const auto found = instances().by_object.find(object);
    return found == instances().by_object.end() ? nullptr : found->second->kept.get();
}

} // namespace tenon::python
