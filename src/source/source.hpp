// An event source. It gathers events, and delivers them on its target queue by calling its handler
// and emitting its signal.
#pragma once

#include <array>
#include <list>
#include <map>
#include <set>

#include <tenon/source.h>

#include "dispatch/queue.hpp"
#include "dispatch/timeout.hpp"
#include "function/pending_work.hpp"
#include "source/handler.hpp"
#include "source/watch.hpp"

namespace tenon::core {

class Source final : public Dispatchable, public EventSink {
public:
    static constexpr BuiltIn built_in = BuiltIn::Source;
    static constexpr const char* noun = "source";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_EVENT_SOURCE; }

    // `subject` identifies what the source watches, so that Handover can match it to the source
    // that it replaces. It is a signal source's signal number, the hash of a file source's path, or
    // the hash of any other source's label.
    Source(tn_source_kind source_kind, std::string suffix, std::size_t subject) noexcept
        : Dispatchable(false, TN_PRIORITY_NORMAL), kind_(source_kind), suffix_(std::move(suffix)),
          subject_(subject) {}

    static ExternalRef<Source> make(Queue& queue, const tn_source_desc& desc);

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_EVENT_SOURCE; }
    const char* kind_name() const noexcept override;
    std::string name() const override { return kind_name() + suffix_; }

    // Returns true for a data source, whose events come from the user and not from a watch.
    bool takes_data() const noexcept { return kind_ >= TN_SOURCE_ADD; }
    void merge(std::uint64_t data) noexcept override;

    void set_handler(tn_object* function, bool is_for_cancel);
    void set_method(const std::shared_ptr<const Handler>& method);

    // Returns the address of the event handler's code, or zero unless that handler is a function.
    std::uintptr_t handler_code() noexcept {
        const ObjectLock locked(lock);
        const tn_object* const function = handler_ ? handler_->function() : nullptr;
        return function ? reinterpret_cast<std::uintptr_t>(Function::of(*function).callable.typed())
                        : 0;
    }

    // Returns the method that the event handler calls, or zero unless it calls one of `object`.
    tn_quark method_of(const SideTable* object) noexcept {
        const ObjectLock locked(lock);
        return object && handler_ && handler_->target() == object ? handler_->method() : 0;
    }

    // Makes the source hold a reference to itself until it has delivered one event or is cancelled.
    // Delayed calls use this.
    void keep_until_delivery() noexcept;
    bool is_delayed_call() const noexcept { return keeps_itself_; }

    // Describes a timer or a data source well enough to make it again in another process.
    struct Facts {
        std::string label;
        Watch::Schedule schedule{never, {}};
        std::shared_ptr<const Handler> method{}; // It is null if the source has no handler.
        tn_source_kind kind = TN_SOURCE_TIMER;
        std::uint64_t pending = 0; // A data source has yet to deliver this.
    };
    // Returns nothing unless the source has been cancelled, or is a timer or a data source whose
    // handlers are not functions.
    std::optional<Facts> facts();

    // Returns true if a source that a new constructor has made can stand in for this source. That
    // is so if the handler is a function or was set by a constructor, or if the source is unused.
    bool may_give_way() noexcept;

    // Says when a timer that calls a method fires, so that its successor in another process can
    // keep the phase.
    struct Phase {
        tn_quark method;
        std::size_t subject;
        Watch::Schedule schedule;
    };

    // Returns the phases of the timers that call the object's methods, and that its constructor or
    // its hooks have made.
    static std::vector<Phase> phases_of(const Object& object);

    // Gives each of those timers, except the `carried` ones, the first unused phase that has the
    // same method, label and interval.
    static void keep_phases(const Object& object, std::vector<Phase> phases,
                            const std::set<const tn_object*>& carried);

    // Returns the delayed calls of the object's methods that are still due.
    static std::vector<ExternalRef<Source>> delayed_calls_of(const Object& object);

    void set_timer(std::int64_t first_ns, std::int64_t interval_ns);
    void cancel() noexcept;
    bool is_cancelled() const noexcept { return is_cancelled_; }

    const Object* pending_home() const noexcept override { return ending_home_; }

    // Keeps events from being lost while a reload's hooks end sources and make new ones. Within its
    // scope, a source that the calling thread ends goes on collecting events. A source that the
    // same object then makes for the same subject takes those events over, and a timer that calls
    // the same method keeps its phase.
    class Handover {
    public:
        Handover() noexcept;
        Handover(const Handover&) = delete;
        Handover& operator=(const Handover&) = delete;
        ~Handover();

        // Call begin_trial() before the new code runs. If the reload then fails, reject_trial()
        // cancels the delayed calls that hooks have asked for since.
        void begin_trial() noexcept { delayed_calls_.clear(); }
        void reject_trial() noexcept;

        // Keeps a constructor or a start hook that runs again, as in a reload, from doubling its
        // delayed calls. Returns true if the call of `method` must not be scheduled, because an
        // earlier run asked for it, and that call or a delayed call that it led to is still due. If
        // the due call is of the same method, it is brought forward to at most `delay_ns` from now.
        static bool repeats_delayed_call(const Handler& method, std::int64_t delay_ns);
        static void note_delayed_call(Source& source);

        // Returns the phases of the timers that have been ended and not replaced, oldest first, for
        // each object whose code made them.
        std::map<const Object*, std::vector<Phase>> ended_phases() const;

    private:
        friend class Source;

        struct Ended {
            SharedPtr<Source> source;
            tn_quark method;
        };

        static bool keep(Source& ended, const Handler* handler) noexcept;
        static void succeed(Source& made, const Handler* method) noexcept;

        std::list<Ended> ended_;
        std::vector<SharedPtr<Source>> delayed_calls_;
    };

private:
    using SharedHandler = std::shared_ptr<const Handler>;

    // Wakes the source to try again, after it has postponed an event because the handler's object
    // was stopped or being reloaded.
    struct Retry final : Timeout {
        explicit Retry(Source& of) : source(of) {}
        void expire() noexcept override TENON_REQUIRES(manager_access);

        Source& source;
        Clock::duration delay TENON_GUARDED_BY(manager_access){};
    };

    // Lists the sources that call one object's methods.
    struct MethodSources final : Attachment {
        static constexpr AttachmentKey key = AttachmentKey::MethodSources;
        using Attachment::Attachment;

        struct Caller {
            Source* source;
            tn_quark method;
            Handler::Origin origin;

            bool operator<(const Caller& other) const noexcept {
                return source->number_ < other.source->number_;
            }
        };

        Mutex mutex;
        std::multiset<Caller> all TENON_GUARDED_BY(mutex);
    };

    static std::vector<std::pair<SharedPtr<Source>, tn_quark>>
    hooks_timers_of(const Object& object);
    std::optional<Watch::Schedule> times();
    void replace_handler(SharedHandler handler, bool is_for_cancel);
    void unlist(const Handler* handler) noexcept;
    void take_over_from(Source& earlier) noexcept TENON_REQUIRES(manager_access);
    void end_watch() noexcept;
    void leave_main_queue() noexcept;
    bool try_deliver(const SharedHandler& handler) noexcept;
    void put_off() noexcept;

    bool can_run() noexcept override TENON_REQUIRES(lock);
    void wake(ObjectLock& locked) noexcept override TENON_REQUIRES(lock);
    void run_work(ObjectLock& locked) noexcept override TENON_REQUIRES(lock);
    void on_released_inactive() noexcept override { cancel(); }
    void on_released() noexcept override;

    void end_events(bool with_cancel_handler) noexcept;
    void deliver(const SharedHandler& handler, const OwnedValue& object) noexcept;
    void call(const SharedHandler& handler, const OwnedValue& object,
              std::uint64_t data) const noexcept;
    void emit(const SharedHandler& handler, std::uint64_t data) const noexcept;

    const tn_source_kind kind_;
    // The end of name(): the label or, without one, the name of the queue given to make().
    const std::string suffix_;
    const std::size_t subject_;
    // This is the object whose code made the source, or null. Only compare its address.
    const Object* maker_ = nullptr;
    std::uint64_t number_ = 0; // A source that was made later has a higher number.
    std::atomic<bool> keeps_itself_ = false;
    SharedPtr<SideTable> weak_self_; // A weak reference to this source, which only make() sets.
    // The watch is null for a data source, and after cancellation.
    std::unique_ptr<Watch> watch_ TENON_GUARDED_BY(manager_access);

    // The timer for postponed events. It is made when the source is given an event handler that
    // runs an object's code, and lasts until cancellation.
    std::unique_ptr<Retry> retry_ TENON_GUARDED_BY(manager_access);
    std::atomic<bool> has_retry_ = false;
    bool is_put_off_ TENON_GUARDED_BY(lock) = false;

    std::uint64_t pending_ TENON_GUARDED_BY(lock) = 0; // The merged data that awaits delivery.
    bool is_running_ TENON_GUARDED_BY(lock) = false;
    std::atomic<bool> is_cancelled_ = false;
    // This is the thread that is calling an event handler for which the last release must wait.
    std::atomic<const Thread*> calling_thread_ = nullptr;
    SharedHandler handler_ TENON_GUARDED_BY(lock);
    SharedHandler cancel_handler_ TENON_GUARDED_BY(lock);

    // From cancellation until `handler_` and `cancel_handler_` have been released, these entries
    // make a reload wait before it moves the objects whose code created those handlers.
    std::array<PendingWork, 2> ending_ TENON_GUARDED_BY(lock);
    // The object whose code made the cancel handler, from cancellation until that handler has run.
    std::atomic<const Object*> ending_home_ = nullptr;
};

} // namespace tenon::core
