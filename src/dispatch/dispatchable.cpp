#include "dispatch/dispatchable.hpp"

#include "dispatch/annex.hpp"
#include "dispatch/pool/workers.hpp"
#include "dispatch/queues/queue.hpp"
#include "dispatch/runner.hpp"
#include "dispatch/topology.hpp"

namespace tenon::core {

Dispatchable::Dispatchable(bool is_active, tn_priority priority) noexcept
    : Work(Kind::Object), priority_(static_cast<std::int8_t>(priority)),
      suspensions_(is_active ? 0 : inactive) {}

Dispatchable::~Dispatchable() = default;

void Dispatchable::retain() noexcept {
    if (references_.fetch_add(1, std::memory_order_relaxed) <= 0)
        fatal("a dispatch object's internal count was raised from zero");
}

void Dispatchable::release() noexcept {
    const std::int32_t before = references_.fetch_sub(1, std::memory_order_acq_rel);
    if (TN_LIKELY(before > 1)) return;
    if (before < 1) fatal("a dispatch object's internal count fell below zero");
    if (is_scheduled_)
        fatal("a dispatch object's internal count reached zero while it was enqueued");
    if (header().references.load() != 0)
        fatal("a dispatch object's internal count reached zero while it had external references");
    dispose();
}

void Dispatchable::retire() noexcept {
    if (scheduler::has_lost_threads()) return;
    if ((suspensions_ & inactive) && is_forgiven()) abandon();
    if (suspensions_ & inactive)
        fatal("an inactive queue or source was released; activate or cancel it first");
    if (is_suspended()) fatal("a suspended queue or source was released; resume it first");
    stop();
    release();
}

void Dispatchable::dispose() noexcept {
    Object& object = header();
    Class& of = Class::of(object);
    const Entry entry(enter_regardless(of, nullptr));
    const auto target = External<Queue>::adopt(this->target());
    const tn_priority lane = priority();
    if (target.get()) Topology::detach(*this);
    const std::unique_ptr<Annex> annex(find_annex());

    this->~Dispatchable();
    Class::free_state(object, object.state, of.layout().storage);
    of.free_header(object);

    if (!annex) return;
    annex->locals.clear();
    if (!annex->finaliser || !annex->context) return;
    annex->finaliser->set_context(annex->context);
    push_to(target.get(), *annex->finaliser.release(), lane);
}

void Dispatchable::suspend() {
    if (is_immortal_) return;
    constexpr std::uint32_t most = inactive / 2;
    if ((suspensions_ & ~inactive) >= most)
        fail(TN_LIMIT, "suspensions nest {} deep at most", most);
    ++suspensions_;
    Runner::interrupt_all();
}

void Dispatchable::resume() noexcept {
    if (is_immortal_) return;
    Locked lock(*this);
    if ((suspensions_-- & ~inactive) == 0)
        fatal("a queue or source was resumed more often than it was suspended");
    wake(lock);
}

void Dispatchable::activate() noexcept {
    Locked lock(*this);
    suspensions_ &= ~inactive;
    wake(lock);
}

void Dispatchable::set_target(Queue* target) {
    if (!is_immortal_) Topology::retarget(*this, target);
}

Annex& Dispatchable::annex() {
    Annex* found = find_annex();
    if (found) return *found;
    auto made = std::make_unique<Annex>();
    return annex_.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

void Dispatchable::set_context(void* context) {
    if (is_immortal_) return;
    Annex& kept = annex();
    const Locked lock(*this);
    kept.context = context;
}

void* Dispatchable::context() noexcept {
    const Locked lock(*this);
    return find_annex() ? find_annex()->context : nullptr;
}

void Dispatchable::set_finaliser(tn_module* module, void (*finaliser)(void*)) {
    if (is_immortal_) return;
    workers::start();
    Annex& kept = annex();
    Task::Ptr task = Task::make_cleaner(module, finaliser, nullptr, header());
    const Locked lock(*this);
    kept.finaliser.swap(task);
}

void Dispatchable::wake(Locked& lock) noexcept {
    if (is_scheduled_ || is_suspended() || !probe()) return;
    is_scheduled_ = true;
    retain();
    if (Queue* const queue = target()) return queue->push(*this, lock);
    lock.set_priority(priority());
    lock.defer(*this);
}

void Dispatchable::take_turn(Runner& runner) noexcept {
    {
        Locked lock(*this);
        is_scheduled_ = false;
        // It may have been given another target since it was enqueued.
        if (target() == runner.queue() && !is_suspended() && runner.may_go_on() && probe())
            invoke(runner, lock);
        wake(lock);
    }
    release();
}

void Locked::flush() noexcept {
    while (!deferred_.empty()) {
        if (Work& work = deferred_.pop(); work.kind == Work::Kind::Waiter)
            static_cast<Waiter&>(work).announce(Waiter::admitted);
        else
            workers::submit(work, priority_);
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
    workers::refuse_after_fork();
    if (!handle) fail(TN_INVALID_ARGUMENT, "the {} is null", noun);
    fail(TN_WRONG_TYPE, "a {} is not a {}", tn_object_type_name(handle), noun);
}

} // namespace tenon::core
