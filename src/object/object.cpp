#include "object/object.hpp"

#include "object/class.hpp"
#include "object/entry.hpp"
#include "object/function.hpp"

namespace tenon::core {
namespace {

// Deeper destructors wait for the outermost, so a long chain of owners cannot overflow the stack.
constexpr std::size_t deepest_destructor = 32;

__attribute__((noinline)) void release_last(Object& object) noexcept {
    const bool too_deep = this_thread && this_thread->destructor_depth >= deepest_destructor;
    if (TN_UNLIKELY(too_deep) && postpone_release(&object)) return;
    tn_frame* const frame = tn_enter(&object, nullptr);
    if (TN_UNLIKELY(!frame)) {
        if (this_thread) postpone_release(&object);
        return;
    }
    const Entry entry(frame);
    if (object.release_if_shared()) return; // A reload took a reference while we waited.
    Thread& thread = *this_thread;
    ++thread.destructor_depth;
    Class::of(object).destroy(object);
    --thread.destructor_depth;
}

} // namespace

bool Object::implements(std::string_view interface) {
    const Entry entry(*this);
    return Class::of(*this).definition().implements(interface);
}

} // namespace tenon::core

using namespace tenon::core;

tn_object* tn_object_retain(tn_object* object) noexcept {
    if (!object) return nullptr;
    const std::uint32_t before =
        static_cast<Object*>(object)->references.fetch_add(1, std::memory_order_relaxed);
    if (TN_UNLIKELY(before - 1 >= INT32_MAX))
        fatal(before == 0 ? "an object was retained after its last release"
                          : "an object has too many references");
    return object;
}

void tn_object_release(tn_object* object) noexcept {
    if (!object || (innermost_frame() && hand_to_running_call(object))) return;
    Object& header = *static_cast<Object*>(object);
    if (!header.release_if_shared()) release_last(header);
}

const char* tn_object_type_name(const tn_object* object) noexcept {
    return object ? Class::of(*object).name.c_str() : "";
}

tn_object* tn_object_self() noexcept {
    Object* const object = running_object();
    return object && object->is_live() ? object : nullptr;
}

tn_status tn_object_bind(tn_object* object, const tn_view* view, const tn_slot** slots,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        Class& of = Class::of(Object::from(object));
        const tn_slot* bound = of.find_binding(require(view, "the view"));
        if (!bound) {
            const Entry entry(*object);
            bound = of.bind(*view);
        }
        require(slots, "the slots") = bound;
    });
}
