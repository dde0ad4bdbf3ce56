#include "reload/process_move.hpp"

#include <ranges>
#include <thread>

namespace tenon::core {
namespace {

OwnedValue order_for(tn_value plan, Clock::duration timeout, tn_value continuation = {}) {
    return MapBuilder()
        .add("plan", plan)
        .add("timeout", tn_value_int(std::chrono::nanoseconds(timeout).count()))
        .add("continuation", continuation)
        .build();
}

Object& proxy_in(tn_value value) {
    if (tn_value_kind(value) != TN_KIND_OBJECT || !is_proxy(*value.as.object))
        fail(TN_WRONG_TYPE, "a child process has listed something that is not its own object");
    return Object::from(value.as.object);
}

} // namespace

void run_process_step(const char* step, const std::function<void()>& body) {
    try {
        body();
    } catch (const Failure& failure) {
        const tn_status code = failure.error().code;
        if (code != TN_TIMED_OUT && code != TN_CRASHED) throw;
        const std::string_view message = failure.what();
        if (code == TN_TIMED_OUT && message.find("the timeout") == std::string_view::npos)
            fail(code, "{}: {}; if it is only slow, raise the reload's timeout", step, message);
        fail_within(step, *failure.handle());
    }
}

ProcessMove::ProcessMove(const Replacements::Member& member, Clock::duration patience,
                         Clock::time_point deadline)
    : old_(*member.old), next_(*member.next), patience_(patience) {
    const bridge::SharedChannel old = old_.child()->channel();
    if (!old) return;
    plan(*old);
    // Work that has begun in the child is waited for now, while it holds no caller back.
    const OwnedValue order =
        order_for(plan_.get(), std::max<Clock::duration>(deadline - Clock::now(), {}));
    const Clock::time_point began = Clock::now();
    run_process_step("while waiting for the old process", [&] {
        ask(*old, {Operation::Isolation, "wait", std::array{order.get()}, {}, 2 * patience_});
    });
    waited_ = Clock::now() - began;
}

OwnedValue ProcessMove::ask_new_process(const char* step, std::string_view name,
                                        tn_value argument) const {
    OwnedValue answer;
    run_process_step(step, [&] {
        answer =
            ask(*new_process(), {Operation::Isolation, name, {&argument, 1}, {}, patience_, true});
    });
    return answer;
}

bridge::SharedChannel ProcessMove::new_process() const {
    bridge::SharedChannel process = next_.child()->channel();
    if (!process) fail(TN_CRASHED, "the new process of {} has died", next_.plugin());
    return process;
}

// The old process's main thread may be busy with a call, so any thread of it takes the survey.
void ProcessMove::plan(bridge::Channel& old) {
    OwnedValue survey;
    run_process_step("while the old process was listing its objects", [&] {
        survey = ask(old, {Operation::Isolation, "survey", {}, {}, patience_});
    });
    plan_ = ask_new_process("while the new process was building its classes", "plan", survey.get());
}

// The old process calls the continuation while this thread waits for it, so that call runs on this
// thread. If the request has timed out, a late call runs on another thread, and is refused.
void ProcessMove::with_old_process_paused(Keeper& keeper, const std::function<void()>& rest) {
    std::exception_ptr failure;
    bool has_run = false;
    const auto run_rest = [&](tn_value snapshot) {
        has_run = true;
        keeper.admit_work_for(nullptr);
        try {
            snapshot_ = OwnedValue::copy(snapshot);
            rest();
        } catch (...) {
            failure = std::current_exception();
            undo();
        }
        return OwnedValue(tn_value_bool(!failure));
    };
    if (const bridge::SharedChannel old = old_.child()->channel()) {
        if (!has_items(plan_.get())) plan(*old);
        const auto waiting = std::make_shared<std::atomic<std::thread::id>>();
        const OwnedValue continuation =
            make_dynamic_function(Owner::hosts(), Shape::parse("bool(any)"),
                                  [waiting, &run_rest](bridge::Values snapshot) {
                                      std::thread::id self = std::this_thread::get_id();
                                      return waiting->compare_exchange_strong(self, {})
                                                 ? run_rest(snapshot[0])
                                                 : OwnedValue(tn_value_bool(false));
                                  });
        const OwnedValue order = order_for(plan_.get(), patience_, continuation.get());
        *waiting = std::this_thread::get_id();
        keeper.admit_work_for(&old_);
        tn_error* const error = error_of([&] {
            run_process_step("while the old process was stopping and saving its objects", [&] {
                ask(*old, {Operation::Isolation,
                           "leave",
                           std::array{order.get()},
                           {},
                           2 * patience_,
                           true});
            });
            if (!has_run) fail(TN_FAILED, "the old process has not given its objects up");
        });
        *waiting = std::thread::id();
        keeper.admit_work_for(nullptr);
        // Once the snapshot has been taken, what becomes of the old process no longer decides.
        if (!has_run) throw Failure(error);
        tn_error_release(error);
    } else {
        run_rest(tn_value_none());
    }
    if (failure) std::rethrow_exception(failure);
}

void ProcessMove::build() {
    built_ =
        ask_new_process("while the new process was running its init hook or restoring the objects",
                        "arrive", snapshot_.get());
}

std::vector<std::string> ProcessMove::changes() const {
    std::vector<std::string> all;
    for (const tn_value each : list_in(built_.get(), "changes"))
        if (tn_value_kind(each) == TN_KIND_STRING) all.emplace_back(text_of(each));
    return all;
}

void ProcessMove::start() {
    const std::span<const tn_value> old = list_in(snapshot_.get(), "objects");
    const std::span<const tn_value> next = list_in(built_.get(), "objects");
    if (old.size() != next.size()) fail(TN_FAILED, "the new process has not built every object");
    exchanged_.reserve(old.size());
    for (std::size_t i = 0; i < old.size(); ++i) {
        if (flag_in(old[i], "delayed_call") && !handle_in(old[i], "object")) continue;
        Object& proxy = proxy_in(value_in(old[i], "object"));
        Object& successor = proxy_in(next[i]);
        exchange_targets(proxy, successor);
        exchanged_.emplace_back(&proxy, &successor);
        const Entry entry(push_frame(proxy.gate, &proxy));
        renew_subscriptions(proxy, old_subscriptions_);
    }
    ask_new_process("while the new process was starting the objects", "start", tn_value_none());
}

// The new process ends first, since it may hold something that the old one needs again.
void ProcessMove::undo() noexcept {
    next_.child()->end(patience_);
    old_subscriptions_.restore();
    for (const auto& [proxy, successor] : exchanged_ | std::views::reverse)
        guard(nullptr, [one = proxy, other = successor] { exchange_targets(*one, *other); });
    exchanged_.clear();
}

} // namespace tenon::core
