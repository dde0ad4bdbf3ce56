#include "remote/import.hpp"

#include <array>
#include <set>
#include <thread>

#include "remote/function.hpp"
#include "remote/threads.hpp"
#include "remote/workers.hpp"

namespace tenon::remote {
namespace {

struct ParkedImports {
    Mutex mutex;
    std::set<std::weak_ptr<Import>, std::owner_less<>> all TENON_GUARDED_BY(mutex);
    bool has_sweeper TENON_GUARDED_BY(mutex) = false;
};

ParkedImports& parked_imports() {
    static auto* const only = new ParkedImports;
    return *only;
}

} // namespace

std::shared_ptr<Import> Import::of(const tn_object& object) {
    return std::static_pointer_cast<Import>(libtenon().channel_of(object));
}

Handle Import::proxy() const noexcept {
    const Lock lock(mutex_);
    return lock_weak(proxy_);
}

// Counts an arrival and returns the proxy. If there is no proxy, it does neither.
Handle Import::count_arrival() {
    Handle existing = parked_.get() ? std::move(parked_) : lock_weak(proxy_);
    if (existing.get()) ++arrivals_;
    return existing;
}

Handle Import::make_proxy(std::string_view description, tn_shape call, bool keeps_process) {
    using Kind = wire::Reference::Kind;
    const bridge::Site& site = importer->site();
    tn_object* made = nullptr;
    if (kind == Kind::OBJECT)
        throw_if(libtenon().make_proxy(site, description, shared_from_this(), made));
    // A pending future keeps its process running in the way that a function does.
    if (kind != Kind::OBJECT)
        throw_if(libtenon().make_function(site,
                                          kind == Kind::FUTURE ? detail::shape_of<void()>() : call,
                                          shared_from_this(), keeps_process, made));
    if (kind != Kind::FUTURE) return Handle(made);
    Value function = owning(TN_KIND_FUNCTION, made);
    throw_if(libtenon().make_future(*site.runtime, made));
    Handle future(made);
    importer->complete_later(*this, future, std::move(function));
    return future;
}

Value Import::arrive(std::string_view description, tn_shape call, bool keeps_process) {
    // These are declared before the lock, because releasing a proxy calls this import.
    Handle found;
    Handle made;
    {
        const Lock lock(mutex_);
        found = count_arrival();
    }
    if (!found.get()) {
        made = make_proxy(description, call, keeps_process);
        WeakHandle weak = weak_handle(*made.get());
        const Lock lock(mutex_);
        found = count_arrival(); // Another thread may have been quicker.
        if (!found.get()) {
            proxy_ = std::move(weak);
            found = count_arrival();
        }
    }
    return owning(kind == wire::Reference::Kind::FUNCTION ? TN_KIND_FUNCTION : TN_KIND_OBJECT,
                  tn_object_retain(found.get()));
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
    if (!importer->site().code) guard(nullptr, [this] { sweep_later(); });
    return Parking::Parked;
}

void Import::sweep_later() {
    ParkedImports& parked = parked_imports();
    const Lock lock(parked.mutex);
    parked.all.insert(weak_from_this());
    if (parked.has_sweeper) return;
    start_thread("tenon-sweeper", [&parked] {
        const Lock sweeping(parked.mutex);
        while (!parked.all.empty()) {
            const auto pause = std::chrono::microseconds(500'000 + 200 * parked.all.size());
            const Unlock unlock(parked.mutex);
            std::this_thread::sleep_for(pause);
            // A worker does it, because the process waits for workers when it exits.
            Workers::get().submit(sweep_parked);
        }
        parked.has_sweeper = false;
    });
    parked.has_sweeper = true;
}

// Releasing a proxy that is still watched parks it again.
void Import::sweep_parked() noexcept {
    decltype(ParkedImports::all) all;
    {
        ParkedImports& parked = parked_imports();
        const Lock lock(parked.mutex);
        all.swap(parked.all);
    }
    for (const std::weak_ptr<Import>& each : all)
        if (const std::shared_ptr<Import> import = each.lock(); import && import->is_open()) {
            Handle proxy;
            const Lock lock(import->mutex_);
            proxy = std::move(import->parked_);
        }
}

// Only a host waits for its child to release the object. Any other peer releases its object when
// the capability is released.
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
