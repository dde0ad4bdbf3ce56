// Deciding when unloaded code can be closed. A pin is anything that needs the code to stay mapped,
// and most pins are objects. The code is closed when it has been withdrawn (unloaded or replaced by
// a reload), has no pins, and no thread is running it. tests/model/pin.pml checks this protocol.
#pragma once

#include <atomic>

#include "base/platform/barrier.hpp"
#include "lifetime/pool.hpp"

namespace tenon::core {

// Guards the pin count of every owner of code (a loaded plugin or the host), and each owner's lists
// of arenas and pins.
extern TN_HIDDEN constinit Mutex owners_mutex;

// Counts the objects and other pins that keep one plugin's code mapped. Nobody needs the total
// until the code is withdrawn, that is, unloaded or replaced. Until then, each thread counts only
// its own share of allocations and frees, in its allocator caches.
//
// Withdrawing sets `withdrawn_` and then adds the shares up. A thread changes its share and then
// reads `withdrawn_`. Each has a barrier between its two steps, so either the sum includes the
// change, or the thread sees the flag and adds the change itself. The flag publishes no data,
// so it is relaxed. A share is stored with a release and summed with an acquire, and the end of the
// call is ordered as at a gate, so an object's destructor precedes the closing of its code.
class PinCount {
public:
    bool is_withdrawn() const noexcept { return withdrawn_.load(std::memory_order_relaxed); }
    bool is_closed() const noexcept { return closed_.load(std::memory_order_acquire); }

    // Call this after allocating or freeing an object, within a call into the code that this
    // counts. If that code has been withdrawn, the change is added to the total. `share` is the
    // Pool::Cache or the Pool that has recorded the change.
    template <class Share> void note_change(Share& share) noexcept {
        light_barrier();
        if (TN_UNLIKELY(is_withdrawn())) add_change_of(share);
    }

    // Closes all unloaded or replaced code that has no pins and that no thread is running. The
    // caller must hold no lock.
    static void collect() noexcept;

protected:
    ~PinCount() = default;

    // Sets `withdrawn_`, and runs heavy_barrier() so that every thread's count of objects is
    // visible. The caller must then add up those counts with add_pins().
    void mark_withdrawn() noexcept TENON_REQUIRES(owners_mutex);

    // Adds `change`, which may be negative, to the number of pins. If that leaves withdrawn code
    // with none, the code is queued for the next collect() to close.
    void add_pins(std::int64_t change) noexcept TENON_REQUIRES(owners_mutex);

private:
    // Returns a filter that matches the gates through which calls enter this code, so that
    // collect() can find the threads running it. Use the filter only while holding owners_mutex.
    virtual GateFilter gates() const noexcept TENON_REQUIRES(owners_mutex) = 0;

    // collect() calls this once, under no lock, to close the code when nothing can reach it any
    // more.
    virtual void finish() noexcept = 0;

    TN_SLOW void add_change_of(Pool::Cache& cache) noexcept;
    TN_SLOW void add_change_of(Pool& pool) noexcept;
    void add_pins_in_call(std::int64_t change) noexcept TENON_REQUIRES(owners_mutex);
    static PinCount* take_unused() noexcept;

    std::atomic<bool> withdrawn_ = false;
    std::atomic<bool> closed_ = false;
    std::int64_t pins_ TENON_GUARDED_BY(owners_mutex) = 0;

    // Withdrawn code without pins waits for collect() in a linked list.
    bool is_listed_ TENON_GUARDED_BY(owners_mutex) = false;
    PinCount* next_unpinned_ TENON_GUARDED_BY(owners_mutex) = nullptr;
};

} // namespace tenon::core
