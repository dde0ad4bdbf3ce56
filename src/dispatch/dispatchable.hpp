// The state that every dispatch object starts with.
//
// The external count is that of the object's header. Together those references hold one of the
// internal count; so does the object's place in its target's list, and whoever is running its work.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <tenon/queue.h>

#include "base/platform/scheduler.hpp"
#include "base/spin_lock.hpp"
#include "dispatch/work_list.hpp"
#include "object/types/class.hpp"

namespace tenon::core {

struct Annex;
class Locked;
class Queue;
class Runner;

class Dispatchable : public Work {
public:
    Dispatchable(const Dispatchable&) = delete;
    Dispatchable& operator=(const Dispatchable&) = delete;

    static constexpr const char* noun = "dispatch object";
    static bool accepts(std::uint32_t code) noexcept {
        return code != TN_DISPATCH_NONE && code != TN_DISPATCH_QUEUE_ATTRIBUTES;
    }

    Object& header() const noexcept { return Object::around(this); }
    virtual tn_dispatch_type type_code() const noexcept = 0;
    virtual const char* kind_name() const noexcept = 0;
    virtual std::string name() const { return kind_name(); } // With its label, if it has one.
    std::string describe() const;

    // The internal count.
    void retain() noexcept;
    void release() noexcept;

    // The last external reference has gone.
    void retire() noexcept;

    void suspend();
    void resume() noexcept;
    void activate() noexcept;
    void forgive() noexcept { is_forgiven_.store(true, std::memory_order_relaxed); }
    bool is_suspended() const noexcept { return suspensions_.load() != 0; } // Or inactive.

    // Null stands for the pool. Follow it only under the lock.
    Queue* target() const noexcept { return target_.load(std::memory_order_relaxed); }
    tn_priority priority() const noexcept {
        return static_cast<tn_priority>(priority_.load(std::memory_order_relaxed));
    }

    // Null means the default.
    void set_target(Queue* target);

    void set_context(void* context);
    void* context() noexcept;
    void set_finaliser(tn_module* module, void (*finaliser)(void*));

    // It has come to the front of its target's list.
    void take_turn(Runner& runner) noexcept;

protected:
    friend class Locked;
    friend class Topology;

    Dispatchable(bool is_active, tn_priority priority) noexcept;
    virtual ~Dispatchable();

    // These three run under the lock. invoke() may let go of it meanwhile.
    virtual bool probe() noexcept { return false; }
    virtual void invoke(Runner&, Locked&) noexcept {}
    virtual void wake(Locked& lock) noexcept;

    // What retire() leaves to a subclass: for a forgiven object that is inactive, and then for any.
    virtual void abandon() noexcept { activate(); }
    virtual void stop() noexcept {}

    Annex& annex(); // Hold no lock.
    Annex* find_annex() const noexcept { return annex_.load(std::memory_order_acquire); }
    bool is_forgiven() const noexcept { return is_forgiven_.load(std::memory_order_relaxed); }

    SpinLock lock_; // Taken before the target's.
    bool is_scheduled_ = false;
    bool is_immortal_ = false;

private:
    static constexpr std::uint32_t inactive = 1U << 31; // Below it, suspensions_ counts.

    void dispose() noexcept;

    std::atomic<std::int8_t> priority_;
    std::atomic<bool> is_forgiven_ = false;
    std::atomic<std::int32_t> references_ = 1;
    std::atomic<std::uint32_t> suspensions_;
    std::atomic<Queue*> target_ = nullptr; // An external reference.
    std::atomic<Annex*> annex_ = nullptr;
};

// Holds an object's lock, and keeps what may need a system call for when it has let go.
class Locked {
public:
    explicit Locked(Dispatchable& object) noexcept : lock_(object.lock_) { lock(); }
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
    TN_INLINE ~Locked() { unlock(); }

    void lock() noexcept { lock_.lock(); }
    TN_INLINE void unlock() noexcept {
        lock_.unlock();
        if (!deferred_.empty()) flush();
    }

    // A waiter is let in, and an object goes to the pool.
    void defer(Work& work) noexcept { deferred_.push(work); }
    void defer_all_to(Locked& outer) noexcept {
        outer.deferred_.prepend(std::exchange(deferred_, {}));
    }
    void set_priority(tn_priority priority) noexcept { priority_ = priority; }
    tn_priority priority() const noexcept { return priority_; }

private:
    void flush() noexcept;

    SpinLock& lock_;
    WorkList deferred_;
    tn_priority priority_ = TN_PRIORITY_NORMAL;
};

[[noreturn]] TN_COLD void fail_not_a(const tn_object* handle, const char* noun);

// Null unless the object is a T.
template <class T> T* try_from(const tn_object* handle) noexcept {
    return handle && T::accepts(Class::of(*handle).dispatch_type) && !scheduler::has_lost_threads()
               ? static_cast<T*>(static_cast<Dispatchable*>(handle->state))
               : nullptr;
}

template <class T> TN_INLINE T& from(const tn_object* handle) {
    T* const state = try_from<T>(handle);
    if (TN_UNLIKELY(!state)) fail_not_a(handle, T::noun);
    return *state;
}

// An external reference. SharedPtr makes an internal one.
template <class T> class External {
public:
    External() = default;
    explicit External(T* shared) noexcept : state_(shared) {
        if (state_) tn_object_retain(&state_->header());
    }
    External(External&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
    External& operator=(External other) noexcept {
        std::swap(state_, other.state_);
        return *this;
    }
    ~External() {
        if (state_) tn_object_release(&state_->header());
    }

    static External adopt(T* state) noexcept {
        External made;
        made.state_ = state;
        return made;
    }

    T* get() const noexcept { return state_; }
    T* operator->() const noexcept { return state_; }
    T& operator*() const noexcept { return *state_; }
    tn_object* detach() noexcept {
        return state_ ? &std::exchange(state_, nullptr)->header() : nullptr;
    }

private:
    T* state_ = nullptr;
};

} // namespace tenon::core
