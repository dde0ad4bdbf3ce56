// How an object's code reaches the object.
#pragma once

#include <tenon/class.h>
#include <tenon/ref.hpp>

namespace tenon {

// The object whose method, accessor, hook or function is running. Null in constructors and
// destructors, in setters that a default or a reload calls, and outside any object. Throws if the
// object is not an I.
template <class I = void> Ref<I> self() { return Ref<I>::share(tn_object_self()); }

// Its type, which is the most derived one, and is known in all those places too. Null outside any
// object.
inline Type self_type() noexcept {
    const tn_class* const klass = tn_class_self();
    return Type(klass ? klass->type : nullptr);
}

// Chains up to an ancestor that is not a C++ base class:
//
//     tenon::inherited<Speaker>("zoo.Animal")->speak()
template <class I> Ref<I> inherited(detail::Name ancestor) {
    tn_object* const object = tn_object_self();
    const tn_slot* slots = nullptr;
    checked(tn_object_bind, object, detail::view_of<I>(), ancestor.c_str(), &slots);
    return Ref<I>::share(object, slots);
}

// As on self(). Where an object's code has no self nobody can be listening, and these do nothing.
// Outside any object they throw.
template <class S, class... A> TN_INLINE typename S::Result emit(const A&... arguments) {
    tn_object* const object = tn_object_self();
    if (TN_UNLIKELY(!object && tn_class_self())) return typename S::Result();
    return S::emit(object, {}, arguments...);
}

inline void notify(detail::Name property) {
    tn_object* const object = tn_object_self();
    if (object || !tn_class_self()) checked(tn_object_notify, object, property.c_str());
}

} // namespace tenon
