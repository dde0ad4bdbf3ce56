#include "source/source.hpp"

#include <fmt/format.h>

#include <tenon/signals.h>

#include "base/descriptor.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/set_target.hpp"
#include "dispatch/workers.hpp"
#include "function/error_handler.hpp"

namespace tenon::core {

struct Source::Handler {
    Handler(tn_object& called, std::string source)
        : name(std::move(source)), function(OwnedValue::share(TN_KIND_FUNCTION, &called)),
          pin(called, TN_HOLDER_SOURCE, name) {}

    const std::string name;
    const OwnedValue function;
    const Pin pin;
};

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

} // namespace

ExternalRef<Source> Source::make(Queue& queue, const tn_source_desc& desc) {
    std::unique_ptr<Watch> watch = watch_for(desc);
    workers::start();
    ExternalRef<Source> made = Dispatcher::make_beside<Source>(
        queue, static_cast<tn_source_kind>(desc.kind),
        desc.label && *desc.label ? fmt::format(" {}", desc.label) : " on " + queue.name());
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
    wake(locked);
}

void Source::set_handler(tn_object* function, bool is_for_cancel) {
    SharedHandler handler; // The replaced handler is released after unlocking.
    if (function) {
        const std::string& given = function_shape(function).name;
        if (given != "void()" && (is_for_cancel || given != "void(u64)"))
            fail(TN_WRONG_TYPE, "the function is {}, not void(){}", given,
                 is_for_cancel ? "" : " or void(u64)");
        handler = std::make_shared<const Handler>(*function, name());
    }
    {
        const ObjectLock locked(lock);
        if (!is_cancelled_) return handler.swap(is_for_cancel ? cancel_handler_ : handler_);
    }
    fail(TN_WRONG_STATE, "the {} has been cancelled", name());
}

void Source::set_timer(std::int64_t first_ns, std::int64_t interval_ns) {
    if (kind_ != TN_SOURCE_TIMER) fail(TN_WRONG_TYPE, "a {} is not a timer", kind_name());
    const ManagerLock manager_lock;
    if (watch_) watch_->set_times(first_ns, interval_ns);
}

void Source::cancel() noexcept {
    const SharedPtr<Source> keep(this); // The caller's reference may belong to a handler.
    end_events(true);
    activate();
}

// Taking the ManagerLock cannot fail here, since a source with a watch has started the manager.
void Source::end_events(bool with_cancel_handler) noexcept { // NOLINT(*-exception-escape)
    std::array<SharedHandler, 2> dropped; // These are released last, under no lock.
    const auto pending_for = [](const SharedHandler& handler) {
        return PendingWork::of(handler ? handler->function.handle() : nullptr);
    };
    {
        const ObjectLock locked(lock);
        if (is_cancelled_.exchange(true)) return;
        if (!with_cancel_handler) dropped[1].swap(cancel_handler_);
        if (is_running_) ending_[0] = pending_for(handler_);
        ending_[1] = pending_for(cancel_handler_);
        dropped[0].swap(handler_);
    }
    if (takes_data()) return;
    guard(nullptr, [&] {
        const ManagerLock manager_lock;
        watch_.reset();
    });
}

void Source::wake(ObjectLock& locked) noexcept { schedule_if_ready<Dispatchable>(*this, locked); }

bool Source::can_run() noexcept {
    return !is_running_ && (is_cancelled_ ? cancel_handler_ != nullptr : pending_ != 0);
}

void Source::run_work(ObjectLock& locked) noexcept {
    const bool is_last = is_cancelled_;
    SharedHandler handler = is_last ? std::move(cancel_handler_) : handler_;
    const std::uint64_t merged = std::exchange(pending_, 0);
    is_running_ = true;
    {
        const ObjectUnlock unlocked(lock, locked);
        if (is_last)
            call(handler, 0);
        else
            deliver(merged, handler);
        handler.reset();
    }
    is_running_ = false;
    if (!is_cancelled_ || cancel_handler_) return;
    decltype(ending_) ended = std::move(ending_);
    const ObjectUnlock unlocked(lock, locked);
    ended = {};
}

// NOLINTNEXTLINE(*-exception-escape): a source with a watch has started the manager.
void Source::deliver(std::uint64_t merged, const SharedHandler& handler) noexcept {
    std::optional<std::uint64_t> data = merged;
    if (!takes_data()) {
        const ManagerLock manager_lock;
        data = watch_ ? watch_->collect(merged) : std::nullopt;
    }
    if (data && !is_cancelled_) call(handler, *data);
    if (data && !is_cancelled_) emit(handler, *data);
    if (kind_ != TN_SOURCE_READ && kind_ != TN_SOURCE_WRITE) return;
    const ManagerLock manager_lock;
    if (watch_) watch_->resume();
}

void Source::call(const SharedHandler& handler, std::uint64_t data) const noexcept {
    const tn_value argument = tn_value_uint(data);
    if (handler)
        run_unattended(
            Class::of(header()).runtime, [&] { return "a handler of " + name(); },
            [&] { call_function_later(*handler->function.handle(), &argument); });
}

// Emits the source's signal. The reference in `self` may become the last, and releasing it then
// releases the handler. `pending` makes a reload wait until that has happened.
void Source::emit(const SharedHandler& handler, std::uint64_t data) const noexcept {
    const PendingWork pending = PendingWork::of(handler ? handler->function.handle() : nullptr);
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

using namespace tenon::core;

tn_status tn_source_new(tn_object* queue, const tn_source_desc* desc, tn_object** source,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        require(source, "the source");
        Queue& target = from<Queue>(queue);
        *source =
            explain(
                [] { return "cannot create the source"; },
                [&] { return Source::make(target, require_descriptor(desc, "the descriptor")); })
                .detach();
    });
}

tn_status tn_source_on_event(tn_object* source, tn_object* function, tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_handler(function, false); });
}

tn_status tn_source_on_cancel(tn_object* source, tn_object* function, tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_handler(function, true); });
}

tn_status tn_source_cancel(tn_object* source, tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).cancel(); });
}

bool tn_source_is_cancelled(const tn_object* source) noexcept {
    const Source* const state = try_from<Source>(source);
    return state && state->is_cancelled();
}

tn_status tn_source_merge(tn_object* source, uint64_t data, tn_error** error) noexcept {
    return guard(error, [&] {
        Source& state = from<Source>(source);
        if (!state.takes_data())
            fatal(fmt::format("data was merged into a {}, which is not a data source",
                              state.kind_name()));
        state.merge(data);
    });
}

tn_status tn_source_set_timer(tn_object* source, int64_t first_ns, int64_t interval_ns,
                              tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_timer(first_ns, interval_ns); });
}
