#include "object/code/thread.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

#include "base/counted.hpp"
#include "base/limits.hpp"
#include "base/platform/barrier.hpp"
#include "base/platform/scheduler.hpp"
#include "base/platform/thread_support.hpp"

__thread tn_stack tn_this_thread;

namespace tenon::core {

constinit thread_local Thread* this_thread = nullptr;
constinit thread_local std::size_t this_thread_index = 0;

namespace {

struct Threads {
    std::mutex mutex;
    std::list<Thread> all;
    std::vector<Thread*> unused;
};

void give_back(Thread& record) {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    threads.unused.push_back(&record);
    record.shared = nullptr;
}

void detach(void* record) {
    give_back(*static_cast<Thread*>(record));
    this_thread = nullptr;
    tn_this_thread = {};
}

void add_record(Threads& threads) {
    constexpr std::size_t bytes =
        hazard_distance * (sizeof(tn_frame) + sizeof(Hazards) + sizeof(Thread::Note));
    threads.unused.reserve(2 * threads.all.size() + 1); // So that detach() cannot fail.
    std::list<Thread> node(1);
    auto* frames = static_cast<tn_frame*>(reserve_pages(bytes));
    threads.all.splice(threads.all.end(), node);
    Thread& added = threads.all.back();
    added.index = threads.all.size() - 1;
    added.frames = frames;
    added.notes = reinterpret_cast<Thread::Note*>(frames + 2 * hazard_distance);
    threads.unused.push_back(&added);
}

Thread& take_record() {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    if (threads.unused.empty()) add_record(threads);
    Thread& record = *threads.unused.back();
    threads.unused.pop_back();
    return record;
}

void attach(Thread& record) noexcept {
    const std::lock_guard lock(immortal<Threads>().mutex);
    record.shared = &tn_this_thread;
    tn_this_thread.top = record.frames;
    if (have_membarrier)
        tn_this_thread.limit = record.frames + limits::call_depth;
    else
        tn_this_thread.attention = attention::fenced;
    this_thread_index = record.index;
    this_thread = &record;
}

// The outermost frame that matches, or null. The acquiring loads order all that the thread did in a
// call before whatever follows its end.
template <class Match> const tn_frame* find_frame(const Thread& thread, Match match) noexcept {
    if (!thread.shared) return nullptr;
    const tn_frame* const top = __atomic_load_n(&thread.shared->top, __ATOMIC_ACQUIRE);
    for (const tn_frame* frame = thread.frames; frame != top; ++frame)
        if (match(frame)) return frame;
    return nullptr;
}

const tn_frame* frame_inside(const Thread& thread, const GateFilter& gates) noexcept {
    return find_frame(thread, [&](const tn_frame* frame) {
        return gates(__atomic_load_n(&frame->gate, __ATOMIC_ACQUIRE));
    });
}

template <class Match> std::size_t count_threads(Match match) noexcept {
    Threads& threads = immortal<Threads>();
    const std::lock_guard lock(threads.mutex);
    return static_cast<std::size_t>(std::ranges::count_if(threads.all, match));
}

// A thread may leave just before its flag arrives. Only one that still matches after a barrier that
// followed the flag is certain to see it.
template <class Match> bool flag_threads(std::uint32_t bits, Match match) noexcept {
    for (;; heavy_barrier()) {
        bool certain = true;
        const std::size_t flagged = count_threads([&](const Thread& thread) {
            if (!match(thread)) return false;
            const bool was_flagged = (set_attention(*thread.shared, bits) & bits) == bits;
            certain &= was_flagged || &thread == this_thread;
            return true;
        });
        if (certain) return flagged > 0;
    }
}

} // namespace

Thread& attach_thread() {
    if (this_thread) return *this_thread;
    static const ThreadExitHook on_exit(detach);
    Thread& record = take_record();
    try {
        on_exit.arm(&record);
    } catch (...) {
        give_back(record);
        throw;
    }
    attach(record);
    return record;
}

void start_attached_thread(const char* name, std::function<void()> body) {
    Thread& record = take_record();
    try {
        scheduler::start_thread(name, [&record, body = std::move(body)]() mutable {
            attach(record);
            std::exchange(body, {})();
            detach(&record);
        });
    } catch (...) {
        give_back(record);
        throw;
    }
}

bool is_this_thread_inside(const GateFilter& gates) noexcept {
    return this_thread && frame_inside(*this_thread, gates);
}

std::size_t count_threads_inside(const GateFilter& gates) noexcept {
    return count_threads([&](const Thread& thread) { return frame_inside(thread, gates); });
}

bool flag_threads_inside(const GateFilter& gates, std::uint32_t bits) noexcept {
    return flag_threads(bits, [&](const Thread& thread) { return frame_inside(thread, gates); });
}

bool flag_threads_holding(const void* address, std::uint32_t bits) noexcept {
    return flag_threads(bits, [&](const Thread& thread) {
        return find_frame(thread, [&](const tn_frame* frame) {
            const auto& [first, second] = hazards_of(frame);
            return first.load() == address || second.load() == address;
        });
    });
}

// A mark that comes too late lies on a thread's next call, and only makes the reload wait for that.
void watch_calls_inside(const GateFilter& gates) noexcept {
    count_threads([&](Thread& thread) {
        const tn_frame* const frame = frame_inside(thread, gates);
        if (!frame) return false;
        thread.watched = frame;
        set_attention(*thread.shared, attention::watched);
        return false;
    });
}

bool is_watched_call_inside(const GateFilter& gates) noexcept {
    return 0 < count_threads([&](const Thread& thread) {
               return thread.shared &&
                      (__atomic_load_n(&thread.shared->attention, __ATOMIC_RELAXED) &
                       attention::watched) &&
                      frame_inside(thread, gates);
           });
}

} // namespace tenon::core
