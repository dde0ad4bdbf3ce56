#include "remote/import.hpp"

#include <array>

#include <tenon/future.h>

#include "remote/function.hpp"

namespace tenon::remote {

std::shared_ptr<Import> Import::of(const tn_object& object) {
    return std::static_pointer_cast<Import>(libtenon().channel_of(object));
}

Handle Import::proxy() const noexcept {
    const Lock lock(mutex_);
    return lock_weak(proxy_);
}

// Returns the proxy, or null if there is none and the arrival has not been counted.
Handle Import::count_arrival() {
    Handle existing = parked_.get() ? std::move(parked_) : lock_weak(proxy_);
    if (existing.get()) ++arrivals_;
    return existing;
}

Value Import::arrive(std::string_view description, tn_shape call, bool keeps_process) {
    if (kind == wire::Reference::Kind::FUTURE) return local_future();
    const bool is_function = kind == wire::Reference::Kind::FUNCTION;
    // These are declared before the lock, because releasing a proxy calls this import.
    Handle found;
    Handle made;
    {
        const Lock lock(mutex_);
        found = count_arrival();
    }
    if (!found.get()) {
        tn_object* proxy = nullptr;
        const bridge::Site& site = importer->site();
        throw_if(is_function ? libtenon().make_function(site, call, shared_from_this(),
                                                        keeps_process, proxy)
                             : libtenon().make_proxy(site, description, shared_from_this(), proxy));
        made = Handle(proxy);
        WeakHandle weak = weak_handle(*proxy);
        const Lock lock(mutex_);
        found = count_arrival(); // Another thread may have been quicker.
        if (!found.get()) {
            proxy_ = std::move(weak);
            found = count_arrival();
        }
    }
    return owning(is_function ? TN_KIND_FUNCTION : TN_KIND_OBJECT, tn_object_retain(found.get()));
}

// A thread of the pool waits for the peer's future.
Value Import::local_future() {
    const bridge::Site& site = importer->site();
    tn_object* made = nullptr;
    throw_if(libtenon().make_function(site, detail::shape_of<Value()>(), shared_from_this(), true,
                                      made));
    const Handle waiting(made);
    checked(tn_runtime_global_queue, site.runtime, TN_PRIORITY_NORMAL, &made);
    const Handle queue(made);
    checked(tn_queue_submit, queue.get(), waiting.get(), &made);
    return owning(TN_KIND_OBJECT, made);
}

tn_error* Import::request(const bridge::Request& request, tn_value& result) noexcept {
    return error_of(
        [&] { checked(tn_value_copy, importer->request(*this, request).handle(), &result); });
}

tn_error* Import::stand_for(tn_object& proxy) noexcept {
    return error_of([&] {
        WeakHandle weak = weak_handle(proxy);
        const Lock lock(mutex_);
        proxy_ = std::move(weak);
    });
}

Import::Parking Import::park(tn_object& proxy) noexcept {
    if (this->proxy().get() != &proxy || !is_open() || importer->is_stalled())
        return Parking::Refused;
    std::uint64_t arrivals = 0;
    {
        // No reference can arrive while the lock is held.
        const Lock lock(mutex_);
        if (libtenon().release_unless_last(proxy)) return Parking::Parked;
        if (is_abandoned_) return Parking::Refused;
        arrivals = std::exchange(arrivals_, 0);
    }
    bool lives_on = arrivals == 0;
    if (!lives_on)
        guard(nullptr, [&] {
            const Value on_destroyed = make_action([weak = weak_from_this()] {
                if (const std::shared_ptr<Import> self = weak.lock()) self->abandon();
            });
            const std::array arguments = {tn_value_uint(arrivals), on_destroyed.handle()};
            lives_on = importer->request(*this, {Operation::LetGo, {}, arguments}).as<bool>();
        });
    const Lock lock(mutex_);
    if (arrivals_ > 0) return Parking::TryAgain;
    if (!lives_on || is_abandoned_) return Parking::Refused;
    parked_ = Handle(&proxy);
    return Parking::Parked;
}

// Other peers learn of it when the capability is released, for which nobody waits.
void Import::let_go() noexcept {
    if (!importer->site().code || !is_open() || importer->is_stalled()) return;
    Handle successor;
    std::uint64_t arrivals = 0;
    {
        const Lock lock(mutex_);
        successor = lock_weak(proxy_);
        if (!successor.get()) arrivals = std::exchange(arrivals_, 0);
    }
    const std::array arguments = {tn_value_uint(arrivals), tn_value_none()};
    if (arrivals > 0)
        guard(nullptr, [&] { importer->request(*this, {Operation::LetGo, {}, arguments}); });
}

void Import::abandon() noexcept {
    Handle parked;
    const Lock lock(mutex_);
    is_abandoned_ = true;
    parked = std::move(parked_);
}

} // namespace tenon::remote
