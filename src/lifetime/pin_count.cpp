#include "lifetime/pin_count.hpp"

#include "gate/gate.hpp"

namespace tenon::core {

constinit Mutex owners_mutex;

namespace {

constinit PinCount* first_unpinned TENON_GUARDED_BY(owners_mutex) = nullptr;
constinit thread_local bool is_collecting = false;

} // namespace

void PinCount::mark_withdrawn() noexcept {
    withdrawn_.store(true, std::memory_order_relaxed);
    heavy_barrier();
}

void PinCount::add_pins(std::int64_t change) noexcept {
    pins_ += change;
    if (is_withdrawn() && pins_ == 0 && !std::exchange(is_listed_, true))
        next_unpinned_ = std::exchange(first_unpinned, this);
}

void PinCount::add_change_of(Pool::Cache& cache) noexcept {
    const Lock lock(owners_mutex);
    add_pins_in_call(cache.take_change());
}

void PinCount::add_change_of(Pool& pool) noexcept {
    const Lock lock(owners_mutex);
    add_pins_in_call(pool.take_change());
}

// Changes the count from within a call of the counted code. The code cannot be closed during that
// call, so if no pins remain, this makes the thread call collect() when the call ends.
void PinCount::add_pins_in_call(std::int64_t change) noexcept {
    add_pins(change);
    if (pins_ == 0) set_attention(tn_this_thread, attention::collect);
}

// Finds unloaded or replaced code that has no pins and that no thread is running, marks it closed
// and returns it. Returns null if there is none. The code cannot gain a pin meanwhile: objects are
// made only inside its gates, and other pins need `owners_mutex`.
PinCount* PinCount::take_unused() noexcept {
    const Lock lock(owners_mutex);
    for (PinCount** link = &first_unpinned; *link;) {
        PinCount& code = **link;
        if (code.pins_ == 0 && flag_threads_inside(code.gates(), attention::collect)) {
            // Threads are still running this code. The last of them to leave will call collect().
            link = &code.next_unpinned_;
            continue;
        }
        *link = code.next_unpinned_;
        code.is_listed_ = false;
        if (code.pins_ != 0) continue;
        code.closed_.store(true, std::memory_order_release);
        return &code;
    }
    return nullptr;
}

void PinCount::collect() noexcept {
    // Closing code may wait for the dynamic linker, which a thread must not do while it holds
    // callers back at closed gates. The reload collects once it has reopened them.
    if (is_closing_thread() || std::exchange(is_collecting, true)) return;
    const forks::Delay delay;
    while (PinCount* unused = take_unused()) unused->finish();
    is_collecting = false;
}

} // namespace tenon::core
