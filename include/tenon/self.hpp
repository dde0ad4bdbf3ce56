// Functions through which an object's code reaches the object itself.
#pragma once

#include <tenon/class.h>
#include <tenon/ref.hpp>

namespace tenon {

// Returns the object whose method, accessor, hook or function is running. Returns null in
// constructors and destructors, in setters that apply a default or a reload's stored value, and
// outside any object's code. Throws if the object is not an I.
template <class I = void> Ref<I> self() { return Ref<I>::share(tn_object_self()); }

// Returns the most derived type of the object whose code is running. Unlike self(), it also works
// in constructors, destructors and every setter. Returns null outside any object's code.
inline Type self_type() noexcept {
    const tn_class* const klass = tn_class_self();
    return Type(klass ? klass->type : nullptr);
}

// Returns a Ref to the object whose code is running. Calls through that Ref reach the
// implementation of I that the type `ancestor` has, even where it is overridden. An override uses
// this to call the method of an ancestor that is not a C++ base class:
//
//     tenon::inherited<Speaker>("zoo.Animal")->speak()
template <class I> Ref<I> inherited(detail::Name ancestor) {
    tn_object* const object = tn_object_self();
    const tn_slot* bound = nullptr;
    checked(tn_object_bind, object, detail::view_of<I>(), ancestor.c_str(), &bound);
    return Ref<I>::share(object, bound);
}

// emit() and notify() act on the running object, as `self().emit()` and `self().notify()` do. Where
// an object's code has no self(), as in a constructor, nobody can be listening and they do nothing.
// Outside any object's code they throw. emit_signal() is emit() for programs that use Qt, which
// defines `emit` as a macro.
template <class S, class... A> TN_INLINE typename S::Result emit_signal(const A&... arguments) {
    tn_object* const object = tn_object_self();
    if (TN_UNLIKELY(!object && tn_class_self())) return typename S::Result();
    return S::emit_on(object, {}, arguments...);
}

#pragma push_macro("emit")
#undef emit
template <class S, class... A> TN_INLINE typename S::Result emit(const A&... arguments) {
    return emit_signal<S>(arguments...);
}
#pragma pop_macro("emit")

inline void notify(detail::Name property) {
    tn_object* const object = tn_object_self();
    if (object || !tn_class_self()) checked(tn_object_notify, object, property.c_str());
}

} // namespace tenon
