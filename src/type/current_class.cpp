#include "type/current_class.hpp"

#include "type/discovery.hpp"
#include "type/registry.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

// Loads the type's plugin if it is in the catalogue and not loaded yet. Returns false if the type
// has no class, and there is no such plugin to load.
bool make_available(const tn_type& type) {
    {
        const Lock lock(types_mutex);
        if (type.current.load()) return true;
        if (!type.is_offered()) return false;
    }
    type.runtime.get<Discovery>().load(type.plugin, type.name);
    return true;
}

const tn_type* find_foreign_base(const Class& heir, std::string_view name, bool any_will_do) {
    const Lock lock(types_mutex);
    return heir.runtime->get<Registry>().foreign_base(name, heir.type, any_will_do);
}

} // namespace

tn_frame* try_enter_class(const tn_type& type) {
    if (const Class* const unpublished = UnpublishedScope::find(type))
        return enter(*unpublished, nullptr);
    std::optional<Clock::time_point> since;
    const auto may_pass = [&](tn_frame* frame) {
        const CodeNote note(*frame, &for_creation);
        if (!since) since = Clock::now();
        return pass_or_wait(frame, Arrival::Kind::Call, *since);
    };
    do {
        // A reload may free the class at any time until a frame names it. So push the frame, and
        // read the class only if it is still the type's current class afterwards.
        while (const Arena* const current = type.current.load()) {
            tn_frame* const frame = push_frame(current, nullptr);
            if (type.current.load() == current && is_closed(*current) && !may_pass(frame)) continue;
            if (type.current.load() == current) return frame;
            tn_leave(frame);
        }
    } while (make_available(type));
    return nullptr;
}

tn_frame* enter_class(const tn_type& type) {
    tn_frame* const frame = try_enter_class(type);
    if (!frame) fail(TN_NOT_FOUND, "{} is not loaded any more", type.name);
    return frame;
}

tn_frame* enter_base(const Class& heir, std::string_view name, bool any_will_do) {
    for (bool is_last_try = false;;) {
        // Look for the base in the heir's own binary first. There is no need to wait at that base's
        // gate: a reload closes all of a binary's gates together, and this thread is already inside
        // the heir's.
        if (const Arena* const sibling = heir.owner().find(name)) {
            // When a plugin is reloaded, the classes of other binaries that inherit from it are
            // rebuilt too. If this thread's reload has rebuilt the base in that way, use the
            // rebuilt class.
            const Class* const rebuilt = UnpublishedScope::find(Class::of(sibling).type);
            return push_frame(rebuilt && &rebuilt->owner() == &heir.owner() ? rebuilt : sibling,
                              nullptr);
        }
        if (const tn_type* const foreign = find_foreign_base(heir, name, any_will_do)) {
            if (tn_frame* const frame = try_enter_class(*foreign)) return frame;
        } else if (std::exchange(is_last_try, true) ||
                   !heir.runtime->get<Discovery>().find_more()) {
            return nullptr;
        }
    }
}

} // namespace tenon::core
