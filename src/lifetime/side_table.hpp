// An object's side table: its weak references, and the data that only some objects need, such as
// signal handlers. The table is made on demand, and lasts as long as anything refers to it, which
// may be longer than the object lives.
#pragma once

#include "base/counted.hpp"
#include "base/lazy_slots.hpp"
#include "base/mutex.hpp"
#include "gate/hazard.hpp"
#include "lifetime/header.hpp"

namespace tenon::core {

using SideTable = tn_weak;

// Each kind of attachment has one place in a side table.
enum class AttachmentKey : std::uint8_t {
    Handlers,
    Closures,
    Node,
    StartState,
    TargetQueue,
    ConnectedMethods,
    FrozenNotifications,
    MethodSources,
    FirstArguments,
    Proxy,
    StartedThreads,
    Count
};

// The base of data that a higher layer attaches to an object. A subclass has a constant `key` of
// type AttachmentKey. The side table owns its attachments, so a SharedPtr to one keeps the whole
// table.
class Attachment {
public:
    explicit Attachment(SideTable& of) noexcept : table(of) {}
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    virtual ~Attachment() = default;

    void retain() noexcept { tn_weak_retain(&table); }
    void release() noexcept { tn_weak_release(&table); }

    SideTable& table;
};

} // namespace tenon::core

// A weak reference of the C API is a counted pointer to the object's side table.
struct tn_weak final : tenon::core::Counted {
    using Object = tenon::core::Object;

    explicit tn_weak(Object& object) noexcept : object_(&object) {}

    // Returns null if the object has no side table.
    static tn_weak* find(const tn_object& object) noexcept {
        return __atomic_load_n(&static_cast<const Object&>(object).side_table, __ATOMIC_ACQUIRE);
    }

    // Returns the object's side table, and creates it first if the object has none.
    static tn_weak& of(Object& object);

    // Returns a new reference to the object, or null if the object is gone or being destroyed.
    Object* retain_object() noexcept;
    bool is_expired() noexcept;

    // Keeps the object alive until the caller clears `hazard`, which costs far less than taking a
    // reference. Returns false if that is not possible. This issues no fence, so the caller must
    // have pushed its frame on the fast path.
    TN_INLINE bool borrow(std::atomic<const void*>& hazard) const noexcept {
        hazard.store(static_cast<const tenon::core::Retirable*>(&loan_), std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const void* const borrower = borrower_.load(std::memory_order_acquire);
        return TN_LIKELY(borrower == tenon::core::this_thread) || borrower == this;
    }

    // Lets this thread's later calls of borrow() succeed, until the object's last release.
    void add_borrower() noexcept;

    // If the caller has the object's last reference and no thread may be borrowing the object,
    // makes the weak references expire and returns true. Otherwise it gives up the caller's
    // reference and returns false.
    bool expire(Object& object) noexcept;

    // Makes the weak references expire, for an object whose construction has failed.
    void abandon() noexcept;

    // Returns the attachment of class T, or null if there is none.
    template <class T> TN_INLINE T* find() const noexcept { return attachments_.find<T>(); }

    // Returns the attachment of class T, and creates it first if there is none.
    template <class T> T& get() { return attachments_.get<T>(*this); }

    // True if the object's type has start or stop hooks, or had them before a reload. An emission
    // enters the gate of such an object before it calls the object's handlers.
    std::atomic<bool> has_hooks = false;

    // True while the object is being created or is stopped. Event sources that call the object's
    // methods delay their events meanwhile.
    std::atomic<bool> is_dormant = false;

private:
    // Holds the last reference to an object that has been lent, until no thread is borrowing it.
    struct Loan final : tenon::core::Retirable {
        void dispose() noexcept override { tn_object_release(object); } // This may free the table.

        Object* object = nullptr;
    };

    // Says which threads may borrow the object: null for none, the thread's record if only one may,
    // or `this` for all. It is written under the mutex.
    std::atomic<const void*> borrower_ = nullptr;
    Loan loan_; // Its object is set under the mutex, and nothing is lent from then on.

    tenon::core::LazySlots<tenon::core::Attachment, tenon::core::AttachmentKey> attachments_;
    tenon::core::Mutex mutex_;
    Object* object_ TENON_GUARDED_BY(mutex_); // Null once the weak references have expired.
};

namespace tenon::core {

// Returns the object's attachment of class T, or null if it has none.
template <class T> TN_INLINE T* find_attachment(const tn_object& object) noexcept {
    const SideTable* const table = SideTable::find(object);
    return table ? table->find<T>() : nullptr;
}

// Returns the object's attachment of class T, which is made if need be.
template <class T> T& attachment(Object& object) { return SideTable::of(object).get<T>(); }

} // namespace tenon::core
