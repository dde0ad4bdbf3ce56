#include "object/instances/object.hpp"

#include "object/code/entry.hpp"
#include "object/instances/extras.hpp"
#include "object/types/class.hpp"
#include "object/values/function.hpp"

namespace tenon::core {
namespace {

// Deeper destructors wait for the outermost, so a long chain of owners cannot overflow the stack.
constexpr std::size_t deepest_destructor = 32;

// An immortal object's count starts here, and is put back if it reaches either end of its range.
constexpr std::uint32_t immortal_references = 1U << 30;

// The count that this thread's latest retain left. Reading a count just after an atomic operation
// on it costs nearly as much as another, so a release starts from this guess, which its exchange
// checks. The object may be gone, and is only compared.
constinit thread_local struct {
    const tn_object* object;
    std::uint32_t count;
} latest_retain{};

bool forgive_imbalance(Object& object) noexcept {
    if (object.is_immortal) object.references = immortal_references / 2;
    return object.is_immortal;
}

TN_SLOW void release_last(Object& object) noexcept {
    if (TN_UNLIKELY(object.references.load(std::memory_order_relaxed) == 0))
        fatal("an object was released more often than it was retained");
    const bool too_deep = this_thread && this_thread->destructor_depth >= deepest_destructor;
    if (TN_UNLIKELY(too_deep) && postpone_release(&object)) return;
    tn_frame* const frame = tn_enter(&object, nullptr);
    if (TN_UNLIKELY(!frame)) {
        if (this_thread) postpone_release(&object);
        return;
    }
    const Entry entry(frame);
    // A reload or a weak reference may have taken another reference since the caller looked.
    if (object.release_if_shared()) return;
    if (TN_UNLIKELY(object.is_immortal.load(std::memory_order_relaxed)) &&
        forgive_imbalance(object))
        return;
    if (Extras* const extras = object.find_extras(); TN_UNLIKELY(extras) && !extras->expire(object))
        return;
    Thread& thread = *this_thread;
    ++thread.destructor_depth;
    Class::of(object).destroy(entry, object);
    --thread.destructor_depth;
}

std::uint32_t likely_references(const Object& object) noexcept {
    if (latest_retain.object != &object) return object.references.load(std::memory_order_acquire);
    latest_retain.object = nullptr;
    return latest_retain.count;
}

void release(Object& object) noexcept {
    if (!object.release_if_shared(likely_references(object))) release_last(object);
}

// Out of line, so that other releases save no register: an atomic operation waits for every store.
TN_SLOW void release_in_call(Object& object) noexcept {
    if (!hand_to_running_call(&object)) release(object);
}

} // namespace

Object& Object::whole(tn_object* handle) {
    Object& object = from(handle);
    const Class& of = Class::of(object);
    if (!of.type)
        fail(TN_WRONG_TYPE, "a {} has no properties, signals or place in the tree", of.name);
    if (!object.is_live()) fail(TN_WRONG_STATE, "the {} is being destroyed", of.name);
    return object;
}

void Object::make_immortal() noexcept {
    is_immortal = true;
    references = immortal_references;
}

void Object::make_mortal() noexcept {
    for (std::uint32_t count = references; count >= immortal_references;) {
        if (!references.compare_exchange_weak(count, count - immortal_references + 1)) continue;
        is_immortal = false;
        return tn_object_release(this);
    }
}

bool Object::is(tn_quark name) {
    const Class& of = Class::of(*this);
    if (of.ancestry().find(name)) return true;
    const Entry entry(*this);
    return of.layout().members.table(name) != nullptr;
}

} // namespace tenon::core

using namespace tenon::core;

tn_object* tn_object_retain(tn_object* object) noexcept {
    if (!object) return nullptr;
    const std::uint32_t before =
        static_cast<Object*>(object)->references.fetch_add(1, std::memory_order_relaxed);
    if (TN_UNLIKELY(before - 1 >= INT32_MAX) && !forgive_imbalance(*static_cast<Object*>(object)))
        fatal(before == 0 ? "an object was retained after its last release"
                          : "an object has too many references");
    latest_retain = {object, before + 1};
    return object;
}

void tn_object_release(tn_object* object) noexcept {
    if (!object) return;
    Object& header = *static_cast<Object*>(object);
    if (innermost_frame()) return release_in_call(header);
    release(header);
}

const tn_type* tn_object_type(const tn_object* object) noexcept {
    return object ? Class::of(*object).type : nullptr;
}

const char* tn_object_type_name(const tn_object* object) noexcept {
    return object ? Class::of(*object).name.c_str() : "";
}

tn_object* tn_object_self() noexcept {
    const Home home = running_home();
    return home.object && home.object->state == home.state && home.object->is_live() ? home.object
                                                                                     : nullptr;
}
