// Creating objects.
#include <span>

#include "object/class.hpp"
#include "object/dynamic.hpp"
#include "object/registry.hpp"

namespace tenon::core {
namespace {

TN_COLD tn_frame* enter_class_slow(const tn_type& type) {
    if (const auto* incoming = attach_thread().incoming)
        if (const auto found = incoming->find(&type); found != incoming->end())
            return enter(*found->second, nullptr);
    while (const Class* const current = type.current.load()) {
        tn_frame* const frame = push_frame(current, nullptr);
        if (type.current.load() == current && is_closed(*current) && !pass_or_wait(frame)) continue;
        if (type.current.load() == current) return frame;
        tn_leave(frame);
    }
    fail(TN_NOT_FOUND, "cannot create {}: it is not loaded any more", type.name.name);
}

// The first check makes the class safe to read. The second notices a reload that ended in between.
tn_frame* enter_class(const tn_type& type) {
    const Class* const current = type.current.load(std::memory_order_acquire);
    if (TN_UNLIKELY(!current)) return enter_class_slow(type);
    tn_frame* const frame = push_frame(current, nullptr);
    const auto is_current = [&] { return type.current.load(std::memory_order_acquire) == current; };
    if (TN_LIKELY(is_current() && !is_closed(*current) && is_current())) return frame;
    tn_leave(frame);
    return enter_class_slow(type);
}

TN_INLINE Object& construct(const Entry& entry, Class& of) {
    Object& object = of.allocate();
    entry.frame().object = &object;
    if (const auto constructor = of.definition().construct) constructor(object.state);
    try {
        explain([&] { return "cannot create " + of.name; }, [&] { entry.check(); });
    } catch (...) {
        of.destroy(object);
        throw;
    }
    object.set_phase(Object::Phase::Live);
    return object;
}

void apply(const Entry& entry, std::span<const tn_setting> settings) {
    try {
        for (const tn_setting& setting : settings) set_property(entry, setting.name, setting.value);
    } catch (...) {
        tn_object_release(entry.frame().object);
        throw;
    }
}

} // namespace
} // namespace tenon::core

tn_status tn_type_create(const tn_type* type, const tn_view* view, const tn_setting* settings,
                         size_t count, tn_object** object, const tn_slot** slots,
                         tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(object, "the object");
        if (count > 0) require(settings, "the array of settings");
        const Entry entry(enter_class(require(type, "the type")));
        Class& of = Class::of(entry.frame().gate);
        const tn_slot* bound = view ? of.find_binding(*view) : nullptr;
        if (TN_UNLIKELY(view && !bound)) bound = of.bind(*view);
        Object& made = construct(entry, of);
        if (count > 0) apply(entry, {settings, count});
        *object = &made;
        if (slots) *slots = bound;
    });
}
