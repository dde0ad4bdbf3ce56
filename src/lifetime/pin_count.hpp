// Deciding when unloaded code can be closed. A pin is anything that needs the code to stay mapped,
// and most pins are objects. The code is closed when it has been withdrawn, has no pins, and no
// thread is running it. tests/model/pin.pml checks this protocol.
#pragma once

#include <atomic>

#include "base/platform/barrier.hpp"
#include "lifetime/pool.hpp"

namespace tenon::core {

// Guards the count of every owner of code, and each owner's lists of arenas and pins.
extern TN_HIDDEN constinit Mutex owners_mutex;

// Until the code is withdrawn nobody needs the number of its objects, so each thread only keeps its
// own share, in its allocator caches. Withdrawing sets a flag and then adds the shares up. A thread
// changes its share and then reads the flag. Each has a barrier in between, so either the sum
// includes the change, or the thread sees the flag and adds the change itself.
class PinCount {
public:
    bool is_withdrawn() const noexcept { return withdrawn_.load(std::memory_order_relaxed); }
    bool is_closed() const noexcept { return closed_.load(std::memory_order_acquire); }

    // Call this inside the code's gate, after allocating or freeing an object. `share` is the
    // Pool::Cache or the Pool that has recorded the change.
    template <class Share> void note_change(Share& share) noexcept {
        light_barrier();
        if (TN_UNLIKELY(is_withdrawn())) add_change_of(share);
    }

    // Closes all withdrawn code that nothing holds any more. Hold no lock.
    static void collect() noexcept;

protected:
    ~PinCount() = default;

    // Sets the flag, and passes the barrier. The caller then adds up the shares, with add_pins().
    void mark_withdrawn() noexcept TENON_REQUIRES(owners_mutex);

    // If withdrawn code is left without pins, the next collect() looks at it.
    void add_pins(std::int64_t change) noexcept TENON_REQUIRES(owners_mutex);

private:
    // Selects the gates that lead into the code. Use the filter only while holding the mutex.
    virtual GateFilter gates() const noexcept TENON_REQUIRES(owners_mutex) = 0;

    // Runs once, under no lock, when nothing can reach the code any more.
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
