#include "object/thread.hpp"

#include <deque>
#include <mutex>

#include "base/counted.hpp"
#include "base/limits.hpp"
#include "base/platform/barrier.hpp"
#include "base/platform/thread_support.hpp"

__thread tn_thread tn_this_thread;

namespace tenon::core {

constinit thread_local Thread* this_thread = nullptr;

namespace {

struct Threads {
    std::mutex mutex;
    std::deque<Thread> all;
    std::vector<Thread*> unused;
};

void detach(void* record) {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    threads.unused.push_back(static_cast<Thread*>(record));
    threads.unused.back()->shared = nullptr;
    this_thread = nullptr;
    tn_this_thread = {};
}

void add_record(Threads& threads) {
    constexpr std::size_t bytes = limits::call_depth * (sizeof(tn_frame) + sizeof(Thread::Note));
    threads.unused.reserve(2 * threads.all.size() + 1); // So that detach() cannot fail.
    auto* frames = static_cast<tn_frame*>(reserve_pages(bytes));
    Thread& added = threads.all.emplace_back();
    added.index = threads.all.size() - 1;
    added.frames = frames;
    added.notes = reinterpret_cast<Thread::Note*>(frames + limits::call_depth);
    threads.unused.push_back(&added);
}

// The acquiring loads order all that the thread did in a call before whatever follows its end.
bool is_inside(const Thread& thread, const GateFilter& gates) noexcept {
    if (!thread.shared) return false;
    const tn_frame* const top = __atomic_load_n(&thread.shared->top, __ATOMIC_ACQUIRE);
    for (const tn_frame* frame = thread.frames; frame != top; ++frame)
        if (gates(__atomic_load_n(&frame->gate, __ATOMIC_ACQUIRE))) return true;
    return false;
}

} // namespace

Thread& attach_thread() {
    if (this_thread) return *this_thread;
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    if (threads.unused.empty()) add_record(threads);
    Thread& thread = *threads.unused.back();
    static const ThreadExitHook on_exit(detach);
    on_exit.arm(&thread);
    threads.unused.pop_back();
    thread.shared = &tn_this_thread;
    tn_this_thread.top = thread.frames;
    if (have_membarrier)
        tn_this_thread.limit = thread.frames + limits::call_depth;
    else
        tn_this_thread.attention = attention::fenced;
    return *(this_thread = &thread);
}

bool is_this_thread_inside(const GateFilter& gates) noexcept {
    return this_thread && is_inside(*this_thread, gates);
}

std::size_t count_threads_inside(const GateFilter& gates) noexcept {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    std::size_t count = 0;
    for (const Thread& thread : threads.all) count += is_inside(thread, gates) ? 1 : 0;
    return count;
}

bool flag_threads_inside(const GateFilter& gates, std::uint32_t bits) noexcept {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    // A thread may leave just before its flag arrives. Only one that is still inside after a
    // barrier that followed the flag is certain to see it.
    for (;; heavy_barrier()) {
        bool any = false;
        bool certain = true;
        for (const Thread& thread : threads.all) {
            if (!is_inside(thread, gates)) continue;
            any = true;
            const bool was_flagged = (set_attention(*thread.shared, bits) & bits) == bits;
            certain &= was_flagged || &thread == this_thread;
        }
        if (certain) return any;
    }
}

} // namespace tenon::core
