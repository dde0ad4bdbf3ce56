// The connections to one object's signals. Emissions read them without a lock.
//
// A writer fills in a connection or an array, and then stores `size`, `array` or `sole_`, which
// releases. An emission acquires each of those before it follows it. Hazard pointers order the
// freeing. `reader_` changes under the mutex, so a writer that skips the barrier has finished
// before a second thread's first emission reads anything.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <span>
#include <vector>

#include "signal/connection.hpp"

namespace tenon::core {

class Handlers final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Handlers;
    using Attachment::Attachment;

    // Holds one signal's connections for one detail or for none, oldest first. An array only ever
    // grows, in place. When it is full, or half of it is disconnected, a new array takes its place,
    // and the old array is freed once no emission is reading it.
    struct Array final : Retirable {
        explicit Array(std::size_t capacity) : items(capacity) {}

        std::atomic<std::size_t> size = 0;
        std::vector<SharedPtr<tn_connection>> items;

    private:
        void dispose() noexcept override { delete this; }
    };

    // Returns the signal's present connections for `detail`, or for any detail if that is zero.
    // They stay valid until `hazard` is cleared or set again.
    template <Barrier barrier>
    TN_INLINE std::span<const SharedPtr<tn_connection>> read(tn_quark signal, tn_quark detail,
                                                             const Hazard& hazard) noexcept {
        const List* list = &first_list_;
        if (detail != 0 || TN_UNLIKELY(first_signal_.load(std::memory_order_acquire) != signal))
            list = find_keyed(index_, key_of(signal, detail));
        if (TN_UNLIKELY(!list)) return {};
        const void* const reader = reader_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(reader != this_thread && reader != this)) add_this_thread_as_reader();
        const Array* array = nullptr;
        do {
            array = list->array.load(std::memory_order_acquire);
            hazard.set<barrier>(static_cast<const Retirable*>(array));
        } while (TN_UNLIKELY(list->array.load(std::memory_order_acquire) != array));
        if (TN_UNLIKELY(!array)) return {};
        return {array->items.data(), array->size.load(std::memory_order_acquire)};
    }

    enum class Sole : std::uint8_t { None, Function, Method };

    // If the first signal to have been connected has exactly one connection, which can be invoked
    // directly, is of that kind and is not blocked, protects it with `hazard` and returns it.
    // Otherwise returns null. Either way the caller must clear the hazard. This issues no fence, so
    // the caller must have pushed its frame on the fast path, which proves that the process has
    // membarrier.
    TN_INLINE const tn_connection* read_sole(Sole kind,
                                             std::atomic<const void*>& hazard) const noexcept {
        const tn_connection* const sole = sole_.load(std::memory_order_acquire);
        const void* const reader = reader_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(!sole) || (TN_UNLIKELY(reader != this_thread) && reader != this))
            return nullptr;
        hazard.store(static_cast<const Retirable*>(sole), std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const bool is_callable = TN_LIKELY(sole_.load(std::memory_order_acquire) == sole) &&
                                 TN_LIKELY(sole->state.load(std::memory_order_acquire) ==
                                           (kind == Sole::Method ? tn_connection::special : 0));
        return is_callable ? sole : nullptr;
    }

    bool has_details() const noexcept { return has_details_.load(std::memory_order_acquire); }

    // Returns the kind to ask read_sole() for. It may be out of date, which that function notices.
    Sole sole_kind() const noexcept { return sole_kind_.load(std::memory_order_relaxed); }

    // Returns true if a function of a "listener" has ever been connected. A listener is an object
    // with start or stop hooks, which may disconnect its function during a reload and then connect
    // another. An emission in between would be lost, so emissions first enter the listeners' gates.
    bool has_had_listeners() const noexcept {
        return has_had_listeners_.load(std::memory_order_acquire);
    }

    // Returns a reference to one listener (see has_had_listeners()) of each class, which is enough
    // to enter all the listeners' gates. A listener that a reload has stopped may be missing, so
    // the caller must first wait for that reload's gates to reopen. `closing` receives the number
    // of the latest closing during which a listener was disconnected, or zero if there is none to
    // wait for.
    std::vector<OwnedValue> listeners(std::uint64_t& closing);

    // Records that the reload has reopened the gates of the closing with this number, which came
    // from listeners(). Later emissions then need not wait for that closing.
    void forget_closing(std::uint64_t closing) noexcept;

    void connect(tn_connection& connection);

    // Returns true if it is certain that no thread is running the handler.
    bool disconnect(tn_connection& connection) noexcept;

    // Returns the connections that are still connected, oldest first.
    std::vector<SharedPtr<tn_connection>> connections();

    // Makes the connections run in the given order, after any that are not listed. A reload calls
    // this in a new process, before it starts the objects.
    void reorder(std::span<const SharedPtr<tn_connection>> order);

    // Disconnects the functions that the object's own code has made, which keep the object alive.
    void disconnect_closures_of(const Object& object) noexcept;

    // Ends every connection, for an object that is being destroyed. No emission may be running.
    void clear() noexcept;

private:
    struct List : Keyed {
        std::atomic<Array*> array = nullptr;
        // The number of disconnected connections that are still in `array`. Guarded by `mutex_`.
        std::size_t disconnected = 0;
    };
    using Connections = std::vector<SharedPtr<tn_connection>>;

    // Each pair has its own key, whose low bits depend on both quarks.
    static std::size_t key_of(tn_quark signal, tn_quark detail) noexcept {
        return std::size_t{detail} << 32 | (signal ^ detail);
    }

    TN_SLOW void add_this_thread_as_reader() noexcept;
    bool has_other_readers() const noexcept TENON_REQUIRES(mutex_);
    Array* compact(List& list, Connections& orphans) TENON_REQUIRES(mutex_);
    List& list_for(const tn_connection& connection) TENON_REQUIRES(mutex_);
    void forget_listener(tn_connection& connection, std::uint64_t closing) noexcept
        TENON_REQUIRES(mutex_);
    void find_sole() noexcept TENON_REQUIRES(mutex_);
    void disconnect_closures_in(const List& list, const Object& object) noexcept
        TENON_REQUIRES(mutex_);
    void clear(List& list) noexcept TENON_REQUIRES(mutex_);

    // The fields down to the mutex are written under it, and read without it. Most objects have
    // handlers for one signal only, so the first signal's list is reached without the index.
    std::atomic<tn_quark> first_signal_ = 0;
    std::atomic<const tn_connection*> sole_ = nullptr;
    std::atomic<Sole> sole_kind_ = Sole::None;
    List first_list_;
    HashIndex<List> index_;

    // Says which threads have emitted a signal of this object: null for none, the thread's record
    // if only one has, or `this` once several have. As long as one thread does all the emitting, it
    // can disconnect without a barrier.
    std::atomic<const void*> reader_ = nullptr;

    std::atomic<bool> has_had_listeners_ = false;
    std::atomic<bool> has_details_ = false;

    Mutex mutex_;
    std::map<const tn_gate*, tn_connection::Listeners> listeners_ TENON_GUARDED_BY(mutex_);
    std::uint64_t last_closing_ TENON_GUARDED_BY(mutex_) = 0;
    std::uint64_t connections_made_ TENON_GUARDED_BY(mutex_) = 0;
    std::list<List> other_lists_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
