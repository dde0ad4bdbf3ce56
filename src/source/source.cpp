#include "source/source.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <tenon/signals.h>

#include "base/descriptor.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/running_handler.hpp"
#include "dispatch/set_target.hpp"
#include "dispatch/workers.hpp"
#include "function/error_handler.hpp"

namespace tenon::core {

namespace {

std::unique_ptr<Watch> watch_for(const tn_source_desc& desc) {
    switch (desc.kind) {
    case TN_SOURCE_TIMER: return watch_time(desc.first_ns, desc.interval_ns);
    case TN_SOURCE_READ: return watch_descriptor(desc.number, Direction::Read);
    case TN_SOURCE_WRITE: return watch_descriptor(desc.number, Direction::Write);
    case TN_SOURCE_SIGNAL: return watch_signal(desc.number);
    case TN_SOURCE_FILE: return watch_file(require_name(desc.path, "the path"));
    case TN_SOURCE_ADD:
    case TN_SOURCE_OR:
    case TN_SOURCE_REPLACE: return nullptr;
    default: fail(TN_INVALID_ARGUMENT, "{} is not a kind of source", desc.kind);
    }
}

std::size_t subject_of(const tn_source_desc& desc) {
    if (desc.kind == TN_SOURCE_SIGNAL) return static_cast<std::size_t>(desc.number);
    const char* const text = desc.kind == TN_SOURCE_FILE ? desc.path : desc.label;
    return std::hash<std::string_view>()(text ? text : "");
}

} // namespace

ExternalRef<Source> Source::make(Queue& queue, const tn_source_desc& desc) {
    std::unique_ptr<Watch> watch = watch_for(desc);
    workers::start();
    ExternalRef<Source> made = Dispatcher::make_beside<Source>(
        queue, static_cast<tn_source_kind>(desc.kind),
        desc.label && *desc.label ? fmt::format(" {}", desc.label) : " on " + queue.name(),
        subject_of(desc));
    static constinit std::atomic<std::uint64_t> sources_made = 0;
    made->number_ = sources_made.fetch_add(1, std::memory_order_relaxed);
    made->maker_ = running_home().object;
    try {
        made->weak_self_ = SharedPtr(&SideTable::of(made->header()));
        set_target(*made, &queue);
        if (watch) {
            const ManagerLock manager_lock;
            (made->watch_ = std::move(watch))->start(*made);
        }
    } catch (...) {
        made->allow_early_release();
        throw;
    }
    Handover::succeed(*made, nullptr);
    return made;
}

const char* Source::kind_name() const noexcept {
    static constexpr const char* kinds[] = {"timer", "read source", "write source", "signal source",
                                            "file source"};
    return takes_data() ? "data source" : kinds[kind_ - TN_SOURCE_TIMER];
}

void Source::merge(std::uint64_t data) noexcept {
    ObjectLock locked(lock);
    if (kind_ == TN_SOURCE_REPLACE)
        pending_ = data;
    else if (kind_ == TN_SOURCE_ADD || kind_ == TN_SOURCE_SIGNAL)
        pending_ += data;
    else
        pending_ |= data;
    if (thread_pool::is_event_thread) note_event();
    wake(locked);
}

void Source::set_handler(tn_object* function, bool is_for_cancel) {
    if (!function) return replace_handler({}, is_for_cancel);
    const std::string& given = function_shape(function).name;
    if (given != "void()" && (is_for_cancel || given != "void(u64)"))
        fail(TN_WRONG_TYPE, "the function is {}, not void(){}", given,
             is_for_cancel ? "" : " or void(u64)");
    replace_handler(std::make_shared<const Handler>(*function, name()), is_for_cancel);
}

void Source::set_method(const SharedHandler& method) {
    auto& sources = method->target()->get<MethodSources>();
    std::multiset<MethodSources::Caller> entry = {{this, method->method(), method->origin()}};
    replace_handler(method, false);
    Handover::succeed(*this, method.get());
    const Lock listing(sources.mutex);
    if (!is_cancelled_) sources.all.merge(entry);
}

// Sets the event handler or the cancel handler. The old handler is swapped into the parameter, so
// that it is released after unlocking.
void Source::replace_handler(SharedHandler handler, bool is_for_cancel) {
    const bool runs_an_object =
        handler && (handler->target() || Function::of(*handler->function()).home.object);
    if (runs_an_object && !is_for_cancel && !has_retry_) {
        auto retry = std::make_unique<Retry>(*this);
        const ManagerLock manager_lock;
        if (!has_retry_.exchange(true)) retry_ = std::move(retry);
    }
    bool is_replaced = false;
    {
        const ObjectLock locked(lock);
        is_replaced = !is_cancelled_;
        if (is_replaced) handler.swap(is_for_cancel ? cancel_handler_ : handler_);
    }
    if (!is_replaced) fail(TN_WRONG_STATE, "the {} has been cancelled", name());
    unlist(handler.get());
}

void Source::unlist(const Handler* handler) noexcept {
    if (!handler || !handler->target()) return;
    MethodSources& sources = *handler->target()->find<MethodSources>();
    const Lock listing(sources.mutex);
    sources.all.erase({this, 0, {}});
}

void Source::keep_until_delivery() noexcept {
    tn_object_retain(&header());
    keeps_itself_ = true;
}

std::optional<Watch::Schedule> Source::times() {
    const ManagerLock manager_lock;
    return watch_ ? watch_->times() : std::nullopt;
}

std::optional<Source::Facts> Source::facts() {
    Facts found{suffix_.starts_with(" on ") ? "" : suffix_.substr(1)};
    if (takes_data()) found.kind = kind_;
    if (is_cancelled_) return found;
    const std::optional<Watch::Schedule> schedule = takes_data() ? found.schedule : times();
    const ObjectLock locked(lock);
    if (!schedule || cancel_handler_ || (handler_ && handler_->function())) return std::nullopt;
    found.schedule = *schedule;
    found.method = handler_;
    if (takes_data()) found.pending = pending_;
    return found;
}

bool Source::may_give_way() noexcept {
    const ObjectLock locked(lock);
    if (!handler_) return is_inactive();
    const Handler::Origin& origin = handler_->origin();
    return handler_->function() || (origin.method == handler_->method() && !origin.is_start);
}

std::vector<ExternalRef<Source>> Source::delayed_calls_of(const Object& object) {
    std::vector<ExternalRef<Source>> found;
    MethodSources* const sources = core::find_attachment<MethodSources>(object);
    if (!sources) return found;
    const Lock listing(sources->mutex);
    found.reserve(sources->all.size());
    for (const MethodSources::Caller& each : sources->all)
        if (each.source->keeps_itself_ && each.source->weak_self_->retain_object())
            found.push_back(ExternalRef<Source>::adopt(each.source));
    return found;
}

void Source::set_timer(std::int64_t first_ns, std::int64_t interval_ns) {
    if (kind_ != TN_SOURCE_TIMER) fail(TN_WRONG_TYPE, "a {} is not a timer", kind_name());
    const ManagerLock manager_lock;
    if (watch_) watch_->set_times(first_ns, interval_ns);
}

void Source::cancel() noexcept {
    const SharedPtr<Source> keep(this); // Dropping a handler may drop the caller's reference.
    end_events(true);
    activate();
}

void Source::on_released() noexcept {
    end_events(false);
    leave_main_queue();
    if (const Thread* const caller = calling_thread_; caller && caller != this_thread)
        wait_for_handler(
            Class::of(header()).runtime, [this] { return calling_thread_ != nullptr; },
            [this] { return name(); });
}

// The program may never drain its main queue again. That queue and a source in it would then keep
// each other, and the runtime, for ever.
void Source::leave_main_queue() noexcept {
    {
        const ObjectLock locked(lock);
        Queue* const queue = Queue::target_of(*this);
        if (!is_scheduled || cancel_handler_ || !queue || !queue->is_main() ||
            !queue->remove_child(*this))
            return;
        is_scheduled = false;
    }
    release();
}

void Source::end_events(bool with_cancel_handler) noexcept {
    std::array<SharedHandler, 2> dropped; // The handlers are released last, under no lock.
    const auto pending_for = [](const SharedHandler& handler) {
        return PendingWork::of(handler ? handler->function() : nullptr);
    };
    {
        const ObjectLock locked(lock);
        if (is_cancelled_.exchange(true)) return;
        if (!with_cancel_handler) dropped[1].swap(cancel_handler_);
        if (is_running_) ending_[0] = pending_for(handler_);
        ending_[1] = pending_for(cancel_handler_);
        ending_home_ = ending_[1].object();
        dropped[0].swap(handler_);
    }
    unlist(dropped[0].get());
    if (!Handover::keep(*this, dropped[0].get())) end_watch();
    if (keeps_itself_.exchange(false)) tn_object_release(&header());
}

// Stops watching for events and cancels any retry. Taking a ManagerLock can throw only if the
// manager thread has not started.
// NOLINTNEXTLINE(*-exception-escape): the manager thread already runs if a watch or retry exists.
void Source::end_watch() noexcept {
    if (takes_data() && !has_retry_) return;
    const ManagerLock manager_lock;
    watch_.reset();
    if (retry_) retry_->unschedule();
    retry_.reset();
}

void Source::wake(ObjectLock& locked) noexcept { schedule_if_ready<Dispatchable>(*this, locked); }

bool Source::can_run() noexcept {
    return !is_running_ &&
           (is_cancelled_ ? cancel_handler_ != nullptr : pending_ != 0 && !is_put_off_);
}

void Source::run_work(ObjectLock& locked) noexcept {
    const bool is_last = is_cancelled_;
    SharedHandler handler = is_last ? std::move(cancel_handler_) : handler_;
    is_running_ = true;
    {
        const ObjectUnlock unlocked(lock, locked);
        if (is_last) {
            const WorkScope working(ending_home_);
            call(handler, {}, 0);
        } else if (!try_deliver(handler)) {
            put_off();
        }
        handler.reset();
    }
    is_running_ = false;
    if (!is_cancelled_ || cancel_handler_) return;
    ending_home_ = nullptr;
    decltype(ending_) ended = std::move(ending_);
    const ObjectUnlock unlocked(lock, locked);
    ended = {};
}

// Delivers the pending event, or returns false if the handler's object is stopped or being
// reloaded. Waiting at a closed gate instead would block the source's queue, which the object's
// stop hook may wait for, and the event could reach a handler that the hook had dropped.
bool Source::try_deliver(const SharedHandler& handler) noexcept { // NOLINT(*-exception-escape)
    const SideTable* const target = handler ? handler->target() : nullptr;
    if (target && target->is_dormant) return false;
    const OwnedValue object = handler ? handler->hold_object() : OwnedValue();
    std::optional<Entry> entry;
    if (tn_object* const home = object.handle()) {
        const tn_frame* const frame =
            &entry.emplace(push_frame_regardless(home->gate, home)).frame();
        if (is_closed(*home->gate) && ask_to_pass({frame, Arrival::Kind::Event})) return false;
        if (target && Arena::of(*home).is_moving) return false;
    }
    deliver(handler, object);
    if (keeps_itself_) cancel();
    return true;
}

// Postpones an event that try_deliver() has refused because the handler's object is being created,
// stopped or reloaded. Nothing announces the end of that, so the source tries again at growing
// intervals.
void Source::put_off() noexcept { // NOLINT(*-exception-escape): the manager thread already runs.
    using namespace std::chrono_literals;
    const ManagerLock manager_lock;
    if (!retry_) return;
    retry_->delay = std::clamp<Clock::duration>(retry_->delay * 5 / 4, 100us, 20ms);
    retry_->schedule(Clock::now() + retry_->delay);
    const ObjectLock locked(lock);
    is_put_off_ = true;
}

void Source::Retry::expire() noexcept {
    ObjectLock locked(source.lock);
    source.is_put_off_ = false;
    source.wake(locked);
}

// Passes the pending event to the handler and emits the source's signal. Taking a ManagerLock can
// throw only if the manager thread has not started.
// NOLINTNEXTLINE(*-exception-escape): the manager thread already runs if there is a watch.
void Source::deliver(const SharedHandler& handler, const OwnedValue& object) noexcept {
    std::uint64_t merged = 0;
    {
        const ObjectLock locked(lock);
        if (!is_cancelled_) merged = std::exchange(pending_, 0);
    }
    if (merged == 0) return;
    std::optional<std::uint64_t> data = merged;
    if (!takes_data()) {
        const ManagerLock manager_lock;
        if (retry_) retry_->delay = {};
        data = watch_ ? watch_->collect(merged) : std::nullopt;
    }
    // A method, and a function that a start hook has made, use only `object`.
    if (handler && handler->function() && !Function::of(*handler->function()).weak_home)
        calling_thread_ = this_thread;
    if (data && !is_cancelled_) call(handler, object, *data);
    calling_thread_.store(nullptr, std::memory_order_release);
    if (data && !is_cancelled_) emit(handler, *data);
    if (kind_ != TN_SOURCE_READ && kind_ != TN_SOURCE_WRITE) return;
    const ManagerLock manager_lock;
    if (watch_) watch_->resume();
}

void Source::call(const SharedHandler& handler, const OwnedValue& object,
                  std::uint64_t data) const noexcept {
    if (handler)
        run_unattended(
            Class::of(header()).runtime, [&] { return "a handler of " + name(); },
            [&] { handler->call(object, data); });
}

// Emits the source's signal. The reference in `self` may become the last, and releasing it then
// releases the handler. `pending` makes a reload wait until that has happened.
void Source::emit(const SharedHandler& handler, std::uint64_t data) const noexcept {
    const PendingWork pending = PendingWork::of(handler ? handler->function() : nullptr);
    const OwnedValue self = strong_reference(*weak_self_);
    if (!self.handle()) return;
    run_unattended(
        Class::of(header()).runtime, [&] { return "a handler of " + name(); },
        [&] {
            static const tn_quark event = intern(TN_SIGNAL_EVENT);
            const tn_value argument = tn_value_uint(data);
            if (tn_error* error = nullptr; tn_object_emit_quark(self.handle(), event, 0, &argument,
                                                                1, nullptr, &error) != TN_OK)
                throw Failure(error);
        });
}

} // namespace tenon::core
