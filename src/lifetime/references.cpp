#include "lifetime/references.hpp"

#include "lifetime/arena.hpp"
#include "lifetime/frame_notes.hpp"

namespace tenon::core {
namespace {

// An immortal object's count starts here, far from both zero and overflow.
constexpr std::uint32_t immortal_references = 1U << 30;

// Remembers the object that this thread last retained, and the reference count that resulted.
// Reading a count just after an atomic operation on it costs nearly as much as another such
// operation. So releasing that object starts from the remembered count, which its compare-and-swap
// checks. The object may be gone; only its address is compared.
constinit thread_local struct {
    const tn_object* object;
    std::uint32_t count;
} latest_retain{};

std::uint32_t likely_references(const Object& object) noexcept {
    if (latest_retain.object != &object) return object.references.load(std::memory_order_acquire);
    latest_retain.object = nullptr;
    return latest_retain.count;
}

TN_INLINE void release(Object& object) noexcept {
    if (object.release_if_shared(likely_references(object))) return;
    if (TN_UNLIKELY(object.references.load(std::memory_order_relaxed) == 0))
        fatal("an object was released more often than it was retained");
    Arena::of(object).deleter(object);
}

// Releases a reference while this thread is inside a call. It is out of line so that the common
// path of tn_object_release saves no register on the stack: an atomic operation waits for every
// earlier store, so those stores would slow it down.
TN_SLOW void release_in_call(Object& object) noexcept {
    if (!hand_to_running_call(&object)) release(object);
}

} // namespace

void make_immortal(Object& object) noexcept {
    object.is_immortal = true;
    object.references = immortal_references;
}

void make_mortal(Object& object) noexcept {
    for (std::uint32_t count = object.references; count >= immortal_references;) {
        if (!object.references.compare_exchange_weak(count, count - immortal_references + 1))
            continue;
        object.is_immortal = false;
        return tn_object_release(&object);
    }
}

bool reset_if_immortal(Object& object) noexcept {
    if (object.is_immortal) object.references = immortal_references / 2;
    return object.is_immortal;
}

} // namespace tenon::core

using namespace tenon::core;

tn_object* tn_object_retain(tn_object* object) noexcept {
    if (!object) return nullptr;
    Object& header = *static_cast<Object*>(object);
    const std::uint32_t before = header.references.fetch_add(1, std::memory_order_relaxed);
    if (TN_UNLIKELY(before - 1 >= INT32_MAX) && !reset_if_immortal(header))
        fatal(before == 0 ? "an object was retained after its last release"
                          : "an object has too many references");
    latest_retain = {object, before + 1};
    return object;
}

void tn_object_release(tn_object* object) noexcept {
    if (!object) return;
    Object& header = *static_cast<Object*>(object);
    if (is_in_call()) return release_in_call(header);
    release(header);
}

bool tn_object_is_shared(const tn_object* object) noexcept {
    return object &&
           static_cast<const Object*>(object)->references.load(std::memory_order_acquire) > 1;
}
