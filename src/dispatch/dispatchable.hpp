// The base class of the state of every dispatch object: queue, source, group, semaphore or future.
//
// A dispatch object has two reference counts. The external count is in the object's header and
// counts users' handles. The internal count keeps the memory alive. All the external references
// together hold one internal reference, and the object holds another while it waits in its target
// queue or is being run.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <tenon/queue.h>

#include "base/lazy_slots.hpp"
#include "base/platform/scheduler.hpp"
#include "base/platform/spin_lock.hpp"
#include "dispatch/pool/work_list.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Identifies the built-in type of which a subclass of Dispatchable is the state.
enum class BuiltIn : std::uint8_t { Queue, Source, Semaphore, Group, Future };

class Dispatchable;

// Optional state that few dispatch objects need. It is allocated on first use, so that a queue
// stays small, and lasts as long as the object. Each subclass names its slot in a constant `key`.
class DispatchAttachment {
public:
    // When the object has been freed, its attachments are deleted in this order.
    enum class Key : std::uint8_t { QueueLocals, UserContext, MainQueueEvent, ChainHeights, Count };

    DispatchAttachment() = default;
    DispatchAttachment(const DispatchAttachment&) = delete;
    DispatchAttachment& operator=(const DispatchAttachment&) = delete;
    virtual ~DispatchAttachment() = default;

    // Lets the attachment submit last work, such as the user's finaliser. It runs after the object
    // has been freed, and receives the object's last target queue (null means the pool) and its
    // priority.
    virtual void after_disposal(Dispatchable* /*target*/, tn_priority) noexcept {}
};

// Holds a dispatch object's spin lock until the end of the scope. Steps that may need a system call
// are collected with defer() and carried out after unlocking.
class TENON_LOCKING(scoped_lockable) ObjectLock {
public:
    explicit ObjectLock(SpinLock& lock) noexcept TENON_ACQUIRE(lock) : lock_(lock) { lock_.lock(); }
    ObjectLock(const ObjectLock&) = delete;
    ObjectLock& operator=(const ObjectLock&) = delete;
    TN_INLINE ~ObjectLock() TENON_RELEASE() {
        lock_.unlock();
        run_deferred();
    }

    // Saves `work` until the lock is released. If `work` stands for a thread that is blocked in
    // sync(), that thread is then woken. Any other work is submitted to the pool.
    void defer(Work& work) noexcept { deferred_.push(work); }

    // Moves the work saved by defer() to `outer`, a lock that is released after this one, so that
    // no system call is made while `outer` is held.
    void defer_all_to(ObjectLock& outer) noexcept {
        outer.deferred_.prepend(std::exchange(deferred_, {}));
    }

    // Sets the priority with which deferred work is submitted to the pool.
    void set_priority(tn_priority priority) noexcept { priority_ = priority; }
    tn_priority priority() const noexcept { return priority_; }

private:
    friend class ObjectUnlock;

    TN_INLINE void run_deferred() noexcept {
        if (!deferred_.empty()) flush();
    }
    void flush() noexcept;

    SpinLock& lock_;
    WorkList deferred_;
    tn_priority priority_ = TN_PRIORITY_NORMAL;
};

// Releases `lock`, which `holder` holds, until the end of the scope, and carries out the steps that
// `holder` has deferred so far.
class TENON_LOCKING(scoped_lockable) ObjectUnlock {
public:
    TN_INLINE ObjectUnlock(SpinLock& lock, ObjectLock& holder) noexcept TENON_RELEASE(lock)
        : lock_(lock) {
        lock_.unlock();
        holder.run_deferred();
    }
    ObjectUnlock(const ObjectUnlock&) = delete;
    ObjectUnlock& operator=(const ObjectUnlock&) = delete;
    ~ObjectUnlock() TENON_RELEASE() { lock_.lock(); }

private:
    SpinLock& lock_;
};

class Dispatchable : public Work {
public:
    Dispatchable(const Dispatchable&) = delete;
    Dispatchable& operator=(const Dispatchable&) = delete;

    // from<T>() checks a handle's tn_dispatch_type with T::accepts(), and puts T::noun in errors.
    static constexpr const char* noun = "dispatch object";
    static bool accepts(std::uint32_t code) noexcept {
        return code != TN_DISPATCH_NONE && code != TN_DISPATCH_QUEUE_ATTRIBUTES;
    }

    Object& header() const noexcept { return Object::around(this); }
    virtual tn_dispatch_type type_code() const noexcept = 0;
    virtual const char* kind_name() const noexcept = 0;

    // Returns the kind of the object, followed by its label if it has a label.
    virtual std::string name() const { return kind_name(); }

    // Returns the name, address, reference counts and suspension state, for debugging.
    std::string describe() const;

    // These functions change the internal reference count.
    void retain() noexcept;
    void release() noexcept;

    // Call this when users have released their last handle to the object. It drops the internal
    // reference that those handles shared, and aborts if the object is suspended.
    void retire() noexcept;

    void suspend();
    void resume() noexcept;
    void activate() noexcept;

    // Returns true if the object is suspended or has not been activated yet.
    bool is_suspended() const noexcept { return suspensions_.load() != 0; }

    // These tell the two causes of is_suspended() apart.
    bool is_inactive() const noexcept { return (suspensions_.load() & inactive) != 0; }
    std::uint32_t suspensions() const noexcept { return suspensions_.load() & ~inactive; }

    // Lets users release their last handle to an object that was never activated, or to a semaphore
    // whose units have not all been returned. Otherwise that aborts the process.
    void allow_early_release() noexcept {
        allows_early_release_.store(true, std::memory_order_relaxed);
    }

    // Returns true for the global, main and manager queues, which ignore suspension and cannot be
    // given a target, a context or a finaliser.
    bool is_immortal() const noexcept { return is_immortal_; }

    // Returns the queue on which this object's work runs, or null if the work goes straight to the
    // pool. Dereference the result only under a lock that keeps it from changing.
    Dispatchable* target() const noexcept { return target_.load(std::memory_order_relaxed); }
    tn_priority priority() const noexcept {
        return static_cast<tn_priority>(priority_.load(std::memory_order_relaxed));
    }

    // Sets the target queue and the priority. The caller gives up one external reference to
    // `target`, and must release the object's reference to the old target.
    void store_target(Dispatchable* target, tn_priority priority) noexcept TENON_REQUIRES(lock) {
        target_ = target;
        priority_ = static_cast<std::int8_t>(priority);
    }

    // Returns the object's attachment of type T, and creates it if needed. Hold no spin lock.
    template <class T> T& attachment() { return attachments().get<T>(); }

    // Returns null if the object has no attachment of type T.
    template <class T> T* find_attachment() const noexcept {
        const Attachments* const all = attachments_.load(std::memory_order_acquire);
        return all ? all->find<T>() : nullptr;
    }

    // Sets `has_had_event` on the object and on its chain of targets. The pool cannot tell that
    // from who submits them, since an event submits nothing that is inactive, waiting or running.
    void note_event() noexcept TENON_REQUIRES(lock);

    // Returns true if the object has work that could start now, disregarding suspension.
    virtual bool can_run() noexcept TENON_REQUIRES(lock) { return false; }

    // Schedules the object on its target if it has work that could start. Call this after any
    // change that may let work start.
    virtual void wake(ObjectLock&) noexcept TENON_REQUIRES(lock) {}

    // Runs the work of an object that has reached the front of its target, and may unlock
    // meanwhile. A queue does not use this function, since the Runner takes its items directly.
    virtual void run_work(ObjectLock&) noexcept TENON_REQUIRES(lock) {}

    // For a cancelled source whose cancel handler has yet to finish, returns the handler's home,
    // which a reload must not move until then. Otherwise returns null.
    virtual const Object* pending_home() const noexcept { return nullptr; }

    // Hold this lock through an ObjectLock. Take it before the lock of the object's target.
    mutable SpinLock lock;

    // True while the object waits as a work item in its target or in the pool.
    bool is_scheduled TENON_GUARDED_BY(lock) = false;

protected:
    Dispatchable(bool is_active, tn_priority priority) noexcept;
    virtual ~Dispatchable();

    // retire() calls this function for an inactive object whose early release is allowed.
    virtual void on_released_inactive() noexcept { activate(); }

    // retire() calls this function for every object, before it drops the internal reference.
    virtual void on_released() noexcept {}

    bool allows_early_release() const noexcept {
        return allows_early_release_.load(std::memory_order_relaxed);
    }

    bool is_immortal_ = false; // Only a constructor sets this flag.

private:
    using Attachments = LazySlots<DispatchAttachment, DispatchAttachment::Key>;

    // This bit of `suspensions_` is set until activation. The lower bits count suspend() calls.
    static constexpr std::uint32_t inactive = 1U << 31;

    Attachments& attachments();
    void dispose() noexcept;

    std::atomic<std::int8_t> priority_;
    std::atomic<bool> allows_early_release_ = false;
    std::atomic<std::int32_t> references_ = 1;
    std::atomic<std::uint32_t> suspensions_;
    std::atomic<Dispatchable*> target_ = nullptr; // Holds an external reference to a queue.
    std::atomic<Attachments*> attachments_ = nullptr;
};

// Returns the object's tn_dispatch_type, which is TN_DISPATCH_NONE for any ordinary object.
inline std::uint32_t dispatch_type_of(const tn_object& object) noexcept {
    const Class* const of = Class::find(object.gate);
    return TN_LIKELY(of) ? of->dispatch_type : 0;
}

// Fails with the reason why `handle` cannot be used as a `noun`.
[[noreturn]] TN_COLD void fail_not_a(const tn_object* handle, const char* noun);

// Returns the object's state. Returns null if the object is not a T, or if the process was forked
// after Tenon had started threads.
template <class T> TN_INLINE T* try_from(const tn_object* handle) noexcept {
    return handle && T::accepts(dispatch_type_of(*handle)) && !scheduler::has_lost_threads()
               ? static_cast<T*>(static_cast<Dispatchable*>(handle->state))
               : nullptr;
}

// Returns the object's state, and fails where try_from() would return null.
template <class T> TN_INLINE T& from(const tn_object* handle) {
    T* const state = try_from<T>(handle);
    if (TN_UNLIKELY(!state)) fail_not_a(handle, T::noun);
    return *state;
}

// Owns an external reference to a dispatch object. Use SharedPtr for an internal reference.
template <class T> class ExternalRef {
public:
    ExternalRef() = default;
    explicit ExternalRef(T* shared) noexcept : state_(shared) {
        if (state_) tn_object_retain(&state_->header());
    }
    ExternalRef(ExternalRef&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
    ExternalRef& operator=(ExternalRef other) noexcept {
        std::swap(state_, other.state_);
        return *this;
    }
    ~ExternalRef() {
        if (state_) tn_object_release(&state_->header());
    }

    static ExternalRef adopt(T* state) noexcept {
        ExternalRef made;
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
