#include "signal/notify.hpp"

#include <list>
#include <set>

#include <tenon/property.h>

#include "function/proxy.hpp"
#include "signal/emission.hpp"
#include "signal/handlers.hpp"

namespace tenon::core {
namespace {

// Holds back an object's "notify" signals between freeze() and thaw(), which may nest. It remembers
// each property that is set meanwhile, once, and the outermost thaw() returns them.
class FrozenNotifications final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::FrozenNotifications;
    using Attachment::Attachment;

    void freeze() noexcept {
        const Lock lock(mutex_);
        ++freezes_;
    }

    // If notifications are frozen, remembers `property` for thaw() and returns true. Returns false
    // if the caller must send the notification now.
    bool defer(std::string_view property) {
        if (freezes_.load(std::memory_order_relaxed) == 0) return false;
        const Lock lock(mutex_);
        if (freezes_ == 0) return false;
        if (names_.contains(property)) return true;
        try {
            std::list<std::string> added = {std::string(property)};
            names_.insert(added.front());
            deferred_.splice(deferred_.end(), added);
            return true;
        } catch (const std::bad_alloc&) {
            // There is no memory to remember the property. Notifying now is better than losing the
            // notification.
            return false;
        }
    }

    // Undoes one freeze(). If that was the last, returns the properties to notify now. This must
    // not allocate, because the destructor of FrozenNotify calls it, and cannot try again.
    std::list<std::string> thaw() {
        const Lock lock(mutex_);
        if (freezes_ == 0) fail(TN_WRONG_STATE, "its notifications are not frozen");
        if (--freezes_ > 0) return {};
        names_.clear();
        return std::exchange(deferred_, {});
    }

    std::size_t freezes() const noexcept { return freezes_; }

    std::vector<std::string> deferred() {
        const Lock lock(mutex_);
        return {deferred_.begin(), deferred_.end()};
    }

private:
    std::atomic<std::size_t> freezes_ = 0; // It is written under the mutex, and read without it.
    Mutex mutex_;
    std::list<std::string> deferred_ TENON_GUARDED_BY(mutex_);
    // Indexes the strings in `deferred_`, to find duplicates.
    std::set<std::string_view> names_ TENON_GUARDED_BY(mutex_);
};

} // namespace

void notify(const Entry& entry, std::string_view property) {
    const tn_object& object = *entry.frame().object;
    if (auto* const frozen = find_attachment<FrozenNotifications>(object))
        if (frozen->defer(property)) return;
    const Members::BoundSignal& signal =
        *layout_of(entry).members.signal(immortal<const BuiltInSignals>().notify.name);
    if (!signal.first && !signal.last && !find_attachment<Handlers>(object)) return;
    const tn_value argument = tn_value_string(property.data(), property.size());
    emit(entry.frame(), signal, find_quark(property), &argument);
}

std::vector<std::string> deferred_notifications(const Object& object) {
    auto* const frozen = find_attachment<FrozenNotifications>(object);
    return frozen ? frozen->deferred() : std::vector<std::string>();
}

void renew_freezes(const Object& proxy) {
    if (const auto* const frozen = find_attachment<FrozenNotifications>(proxy))
        for (std::size_t i = frozen->freezes(); i > 0; --i) ask(proxy, Operation::Freeze);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_freeze_notify(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& frozen = live_instance(object);
        auto& notifications = attachment<FrozenNotifications>(frozen);
        if (!is_proxy(frozen)) return notifications.freeze();
        // The count changes inside the gate, so that a reload finds both processes in agreement.
        const Entry entry(frozen);
        ask(frozen, Operation::Freeze);
        notifications.freeze();
    });
}

tn_status tn_object_thaw_notify(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& frozen = live_instance(object);
        const Entry entry(frozen);
        const auto thaw = [&] { return attachment<FrozenNotifications>(frozen).thaw(); };
        for (const std::string& each :
             explain([&] { return "cannot thaw " + Class::of(frozen).name; }, thaw))
            notify(entry, each);
        if (is_proxy(frozen)) ask(frozen, Operation::Thaw);
    });
}
