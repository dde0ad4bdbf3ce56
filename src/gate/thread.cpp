#include "gate/thread.hpp"

#include <list>
#include <utility>
#include <vector>

#include "base/counted.hpp"
#include "base/platform/barrier.hpp"
#include "base/platform/thread_support.hpp"

__thread tn_stack tn_this_thread;

namespace tenon::core {

constinit Mutex threads_mutex;
constinit thread_local Thread* this_thread = nullptr;
constinit thread_local std::size_t this_thread_index = 0;
constinit thread_local std::uint64_t this_thread_closing = 0;

namespace {

struct Threads {
    std::list<Thread> all TENON_GUARDED_BY(threads_mutex);
    std::vector<Thread*> unused TENON_GUARDED_BY(threads_mutex);
    // Searches look only at these, so that threads which have ended cost nothing.
    std::vector<Thread*> running TENON_GUARDED_BY(threads_mutex);
};

constinit thread_local std::size_t reasons_for_slow_entry = 0;

void give_back(Thread& record) {
    const Lock lock(threads_mutex);
    immortal<Threads>().unused.push_back(&record);
    std::erase(immortal<Threads>().running, &record);
    record.end_of_frames = nullptr;
    record.stack = nullptr;
}

void detach(void* record) {
    // A fibre that was never resumed has left its frame.
    for (const tn_frame& each : own_frames()) tn_detail_set_mark(const_cast<tn_frame*>(&each), 0);
    reasons_for_slow_entry = 0;
    give_back(*static_cast<Thread*>(record));
    this_thread = nullptr;
    tn_this_thread = {};
}

void add_record(Threads& threads) TENON_REQUIRES(threads_mutex) {
    // The frames are followed by their hazard pointers, their marks and their notes.
    constexpr std::size_t notes_distance = TN_DETAIL_MARK_DISTANCE + hazard_distance;
    constexpr std::size_t bytes =
        notes_distance * sizeof(tn_frame) + hazard_distance * sizeof(FrameNote);
    // Reserving here means that attach() and give_back() never allocate, and so cannot fail.
    threads.running.reserve(2 * threads.all.size() + 1);
    threads.unused.reserve(2 * threads.all.size() + 1);
    std::list<Thread> node(1);
    auto* frames = static_cast<tn_frame*>(reserve_pages(bytes));
    threads.all.splice(threads.all.end(), node);
    Thread& added = threads.all.back();
    added.index = threads.all.size() - 1;
    added.frames = frames;
    added.notes = reinterpret_cast<FrameNote*>(frames + notes_distance);
    threads.unused.push_back(&added);
}

Thread& take_record() {
    Threads& threads = immortal<Threads>();
    const Lock lock(threads_mutex);
    if (threads.unused.empty()) add_record(threads);
    Thread& record = *threads.unused.back();
    threads.unused.pop_back();
    return record;
}

// Runs in a forked child, where the parent's other threads do not exist and their calls will never
// end. Their records are not reused, since those threads may have been changing them.
void forget_other_threads() noexcept TENON_UNCHECKED_LOCKING { // The child has one thread.
    for (Thread& thread : immortal<Threads>().all)
        if (&thread != this_thread) thread.stack = nullptr;
    std::erase_if(immortal<Threads>().running,
                  [](const Thread* each) { return each != this_thread; });
    if (this_thread) this_thread->id = scheduler::thread_id();
}

[[maybe_unused]] const bool forgets_other_threads =
    (immortal<Threads>(), forks::in_child(forget_other_threads));

void attach(Thread& record, const scheduler::OutermostCalls& origin) noexcept {
    const Lock lock(threads_mutex);
    record.id = scheduler::thread_id();
    record.origin = origin;
    record.stack = &tn_this_thread;
    immortal<Threads>().running.push_back(&record);
    tn_this_thread.top = record.frames;
    // Without membarrier the limit stays null, which sends every call down the slow path, where it
    // gets a real fence.
    if (have_membarrier)
        tn_this_thread.limit = record.frames + limits::call_depth;
    else
        tn_this_thread.attention = attention::fenced;
    this_thread_index = record.index;
    this_thread = &record;
}

// Returns the thread's outermost frame that matches, or null. The loads acquire, so that once a
// call is seen to have ended, all that the thread did in the call is seen too.
template <class Match>
const tn_frame* find_frame(const Thread& thread, const tn_stack& stack, Match match) noexcept {
    const tn_frame* const top = __atomic_load_n(&stack.top, __ATOMIC_ACQUIRE);
    const tn_frame* const end =
        std::max<const tn_frame*>(top, thread.end_of_frames.load(), std::less<>());
    for (const tn_frame* frame = thread.frames; frame != end; ++frame)
        if (__atomic_load_n(&frame->gate, __ATOMIC_ACQUIRE) && match(frame)) return frame;
    return nullptr;
}

auto is_in(const GateFilter& gates) noexcept {
    return [&gates](const tn_frame* frame) {
        return gates(__atomic_load_n(&frame->gate, __ATOMIC_ACQUIRE));
    };
}

// Counts the running threads for which `match(record, stack)` is true.
template <class Match> std::size_t count_threads(Match match) noexcept {
    std::size_t count = 0;
    const Lock lock(threads_mutex);
    for (Thread* thread : immortal<Threads>().running)
        if (match(*thread, *thread->stack)) ++count;
    return count;
}

// Sets attention bits on each thread that has a matching frame, and returns whether there is any
// such thread. A thread may leave the frame just before its bits arrive, and so miss them. This
// therefore repeats, with a barrier in between, until every thread that still matches had its bits
// before the barrier.
template <class Match> bool flag_threads(std::uint32_t bits, Match match) noexcept {
    for (;; heavy_barrier()) {
        bool certain = true;
        const std::size_t flagged = count_threads([&](const Thread& thread, tn_stack& stack) {
            if (!find_frame(thread, stack, match)) return false;
            const bool was_flagged = (set_attention(stack, bits) & bits) == bits;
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
    attach(record, scheduler::outermost_calls());
    return record;
}

void start_attached_thread(const char* name, std::function<void()> body) {
    Thread& record = take_record();
    try {
        scheduler::start_thread(name, [&record, body = std::move(body)]() mutable {
            attach(record, {});
            std::exchange(body, {})();
            detach(&record);
        });
    } catch (...) {
        give_back(record);
        throw;
    }
}

void force_slow_entry(bool is_forced) noexcept {
    is_forced ? ++reasons_for_slow_entry : --reasons_for_slow_entry;
    tn_this_thread.limit = have_membarrier && reasons_for_slow_entry == 0
                               ? this_thread->frames + limits::call_depth
                               : nullptr;
}

bool is_this_thread_inside(const GateFilter& gates) noexcept {
    return this_thread && find_frame(*this_thread, tn_this_thread, [&](const tn_frame* frame) {
               return gates(frame->gate) && noted_code(frame) != &for_emission;
           });
}

std::size_t count_threads_inside(const GateFilter& gates) noexcept {
    return count_threads([&](const Thread& thread, const tn_stack& stack) {
        return find_frame(thread, stack, is_in(gates));
    });
}

bool flag_threads_inside(const GateFilter& gates, std::uint32_t bits) noexcept {
    return flag_threads(bits, is_in(gates));
}

bool flag_threads_holding(const void* address, std::uint32_t bits) noexcept {
    return flag_threads(bits, [&](const tn_frame* frame) {
        const auto& [first, second] = hazards_of(frame);
        return first.load() == address || second.load() == address;
    });
}

const tn_frame* find_call(const Thread& thread, const tn_stack& stack,
                          const FrameFilter& filter) noexcept {
    return find_frame(thread, stack,
                      [&](const tn_frame* frame) { return filter(thread, copy_of(frame), frame); });
}

void visit_other_threads(const std::function<void(Thread&, tn_stack&)>& visit) {
    const Lock lock(threads_mutex);
    for (Thread* thread : immortal<Threads>().running)
        if (thread != this_thread) visit(*thread, *thread->stack);
}

} // namespace tenon::core
