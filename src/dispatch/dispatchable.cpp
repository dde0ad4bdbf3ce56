#include "dispatch/dispatchable.hpp"

#include <fmt/format.h>

#include "dispatch/pool/interrupts.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/pool/waiter.hpp"
#include "dispatch/suspension_log.hpp"
#include "type/allocation.hpp"

namespace tenon::core {

Dispatchable::Dispatchable(bool is_active, tn_priority priority) noexcept
    : Work(Kind::Object), priority_(static_cast<std::int8_t>(priority)),
      suspensions_(is_active ? 0 : inactive) {}

Dispatchable::~Dispatchable() = default;

void Dispatchable::retain() noexcept {
    if (references_.fetch_add(1, std::memory_order_relaxed) <= 0)
        fatal("a dispatch object's internal count was raised from zero");
}

// No lock is needed to read `is_scheduled` here, because no other reference to the object is left.
void Dispatchable::release() noexcept TENON_UNCHECKED_LOCKING {
    const std::int32_t before = references_.fetch_sub(1, std::memory_order_acq_rel);
    if (TN_LIKELY(before > 1)) return;
    if (before < 1) fatal("a dispatch object's internal count fell below zero");
    if (is_scheduled)
        fatal("a dispatch object's internal count reached zero while it was enqueued");
    if (header().references.load() != 0)
        fatal("a dispatch object's internal count reached zero while it had external references");
    dispose();
}

void Dispatchable::retire() noexcept {
    if (scheduler::has_lost_threads()) return;
    if ((suspensions_ & inactive) && allows_early_release()) on_released_inactive();
    if (suspensions_ & inactive)
        fatal("an inactive queue or source was released; activate or cancel it first");
    if (is_suspended()) fatal("a suspended queue or source was released; resume it first");
    on_released();
    release();
}

void Dispatchable::dispose() noexcept {
    Object& object = header();
    Class& of = Class::of(object);
    const Entry entry(enter_regardless(of, nullptr));
    const auto last_target = ExternalRef<Dispatchable>::adopt(target());
    const tn_priority last_priority = priority();
    const std::unique_ptr<Attachments> attachments(attachments_.load(std::memory_order_acquire));

    this->~Dispatchable();
    free_state(object, object.state, of.layout().storage);
    of.free_header(object);

    if (attachments)
        attachments->drain([&](DispatchAttachment& each) {
            each.after_disposal(last_target.get(), last_priority);
        });
}

void Dispatchable::suspend() {
    if (is_immortal_) return;
    constexpr std::uint32_t most = inactive / 2;
    if ((suspensions_ & ~inactive) >= most)
        fail(TN_LIMIT, "suspensions nest {} deep at most", most);
    SuspensionLog::note(this, suspensions());
    ++suspensions_;
    interrupt_runners();
}

void Dispatchable::resume() noexcept {
    if (is_immortal_) return;
    ObjectLock locked(lock);
    if ((suspensions_-- & ~inactive) == 0)
        fatal("a queue or source was resumed more often than it was suspended");
    wake(locked);
}

void Dispatchable::activate() noexcept {
    ObjectLock locked(lock);
    suspensions_ &= ~inactive;
    wake(locked);
}

void Dispatchable::note_event() noexcept {
    has_had_event.store(true, std::memory_order_relaxed);
    if (Dispatchable* const outer = target()) {
        const ObjectLock locked(outer->lock);
        outer->note_event();
    }
}

// Returns the object's table of attachments, which it creates on first use. If two threads race to
// create the table, the loser's is dropped.
Dispatchable::Attachments& Dispatchable::attachments() {
    Attachments* all = attachments_.load(std::memory_order_acquire);
    if (all) return *all;
    auto made = std::make_unique<Attachments>();
    return attachments_.compare_exchange_strong(all, made.get()) ? *made.release() : *all;
}

void ObjectLock::flush() noexcept {
    while (!deferred_.empty()) {
        if (Work& work = deferred_.pop(); work.kind == Work::Kind::Waiter)
            static_cast<Waiter&>(work).wake(Waiter::admitted);
        else
            thread_pool::submit(work, priority_);
    }
}

std::string Dispatchable::describe() const {
    const std::uint32_t suspensions = suspensions_;
    const Object& object = header();
    return fmt::format(
        "{} at {} (external {}, internal {}{}{})", name(), static_cast<const void*>(&object),
        object.is_immortal ? "immortal" : fmt::format("{}", object.references.load()),
        references_.load(), suspensions & inactive ? ", inactive" : "",
        suspensions & ~inactive ? ", suspended" : "");
}

void fail_not_a(const tn_object* handle, const char* noun) {
    thread_pool::refuse_after_fork();
    if (!handle) fail(TN_INVALID_ARGUMENT, "the {} is null", noun);
    fail(TN_WRONG_TYPE, "a {} is not a {}", tn_object_type_name(handle), noun);
}

} // namespace tenon::core
