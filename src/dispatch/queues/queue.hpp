// A queue. It owns no thread: while it has work that could start, it is itself an item of its
// target, and whoever comes to it there runs that work.
#pragma once

#include "base/deadline.hpp"
#include "base/platform/barrier.hpp"
#include "dispatch/dispatchable.hpp"
#include "dispatch/queues/label.hpp"
#include "dispatch/queues/waiter.hpp"
#include "dispatch/types.hpp"

namespace tenon::core {

class Queue final : public Dispatchable {
public:
    enum class Role : std::uint8_t { Serial, Concurrent, Global, Main, Manager };

    static constexpr BuiltIn built_in = BuiltIn::Queue;
    static constexpr const char* noun = "queue";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_QUEUE; }

    explicit Queue(Role role = Role::Serial, Label label = {},
                   tn_priority priority = TN_PRIORITY_NORMAL, bool is_active = true) noexcept;

    tn_dispatch_type type_code() const noexcept override;
    const char* kind_name() const noexcept override;
    std::string name() const override;
    const char* label() const noexcept { return label_.c_str(); }
    bool is_global() const noexcept { return role_ == Role::Global; }
    bool is_serial() const noexcept { return role_ != Role::Concurrent && !is_global(); }

    // Call it before there can be work to push, since pushing cannot fail.
    void prepare() const;
    void push(Work& work) noexcept;

    // For an object that targets this queue, under that object's lock.
    void push(Dispatchable& feeder, Locked& feeders_lock) noexcept;
    bool withdraw(Dispatchable& feeder) noexcept;

    // Whether `match` holds for it or one of its targets. It runs under their locks.
    template <class Match> bool any_in_chain(Match match) {
        const Locked lock(*this);
        return match(*this) || (target() && target()->any_in_chain(match));
    }

    // Gives the caller the queue to itself, if it is idle and needs no other queue's leave.
    TN_INLINE bool try_borrow() noexcept {
        const Locked lock(*this);
        if (TN_UNLIKELY(!items_.empty() || running_ != 0 ||
                        is_lent_.load(std::memory_order_acquire) || !is_root() || is_suspended()))
            return false;
        is_lent_.store(true, std::memory_order_relaxed);
        return true;
    }

    // As at a gate: either this sees that another thread wants the queue, or that one sees it free.
    TN_INLINE void give_back() noexcept {
        is_lent_.store(false, std::memory_order_release);
        light_barrier();
        if (TN_UNLIKELY(is_contended_.load(std::memory_order_relaxed))) poke();
    }

    // True if the caller may now run its code, and must then call leave(). False if that has been
    // done for it.
    bool wait_for_turn(Waiter& waiter) noexcept;
    void leave() noexcept;

    void set_local(const void* key, void* value, tn_module* module, void (*destroy)(void*));
    void* local(const void* key) noexcept;

    // For the main queue.
    bool drain(Clock::time_point deadline);
    int descriptor();

private:
    bool probe() noexcept override;
    void invoke(Runner& runner, Locked& lock) noexcept override;
    void wake(Locked& lock) noexcept override;
    void stop() noexcept override;

    // Only such a queue can let a synchronous caller run on its own thread.
    bool is_root() const noexcept { return !target() && role_ != Role::Main; }
    bool needs_exclusion(const Work& work) const noexcept {
        return role_ != Role::Concurrent || work.is_barrier;
    }
    bool is_lent() noexcept;
    bool has_waiter_first() const noexcept;
    void append(Work& work, Locked& lock) noexcept;
    void begin(const Work& work) noexcept;

    TN_SLOW void poke() noexcept;

    void require_main() const;
    void ring_if_ready() noexcept;

    WorkList items_;
    std::uint32_t running_ = 0;
    const Role role_;
    bool is_exclusive_ = false; // Of what is running.
    bool is_mixed_ = false;     // The items may include others than tasks.
    std::atomic<bool> is_lent_ = false;
    std::atomic<bool> is_contended_ = false; // Somebody has found it lent. Never cleared.
    const Label label_;
};

static_assert(sizeof(Object) + sizeof(Queue) <= 120);

// The same as the members, for a queue that may be null: the pool itself.
void prepare_target(const Queue* queue);
void push_to(Queue* queue, Work& work, tn_priority priority = TN_PRIORITY_NORMAL) noexcept;

} // namespace tenon::core
