// Each thread's stack of running calls, and how other threads look at it. A call is one frame,
// which names the gate that the call has entered.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>

#include <tenon/call.h>

#include "base/limits.hpp"
#include "base/mutex.hpp"
#include "base/platform/scheduler.hpp"

namespace tenon::core {

// The bits of tn_stack::attention. While any is set, ending a call takes the slow path, which does
// what the bit asks for.
namespace attention {
// This thread has a FrameNote to act on, or has put off releasing a reference.
inline constexpr std::uint32_t notes = 1;
// Unloaded code can be closed once this thread has left it.
inline constexpr std::uint32_t collect = 2;
// There is no membarrier, so ending a call needs a real fence.
inline constexpr std::uint32_t fenced = 4;
// Memory that a hazard pointer of this thread protects is waiting to be freed.
inline constexpr std::uint32_t sweep = 8;
// A reload is waiting for the call whose frame is `Thread::watched` to end.
inline constexpr std::uint32_t watched = 16;
// Calls of this thread have ended out of order; see fibres.hpp.
inline constexpr std::uint32_t fibres = 32;
} // namespace attention

// Each frame has two hazard pointers, which lie a fixed number of frames after it. The distance is
// not a whole number of pages, because the processor would then mistake a store to the frame for a
// store to its hazards, and stall.
using Hazards = std::array<std::atomic<const void*>, 2>;
inline constexpr std::size_t hazard_distance = TN_DETAIL_NOTE_DISTANCE;
static_assert(hazard_distance == limits::call_depth + 128);

inline Hazards& hazards_of(const tn_frame* frame) noexcept {
    static_assert(sizeof(Hazards) == sizeof(tn_frame));
    return *reinterpret_cast<Hazards*>(const_cast<tn_frame*>(frame) + hazard_distance);
}

// Returns the address of the method that the frame's call runs, of that method's slot, or of one of
// the two markers below. It is kept in the frame's first hazard pointer, which only signal
// emissions otherwise use. Not every call writes it, so it may be left from an earlier call.
inline const void* noted_code(const tn_frame* frame) noexcept {
    return hazards_of(frame)[0].load(std::memory_order_relaxed);
}
// Marks a frame that runs no code of its gate. A signal emission pushes it so that no reload can
// stop a handler's object before the emission ends.
inline constexpr char for_emission = 'e';
// Marks a frame whose call may create an object of the gate's class.
inline constexpr char for_creation = 'c';

// Sets what noted_code() returns, for the length of a scope.
class CodeNote {
public:
    CodeNote(const tn_frame& frame, const void* code) noexcept : note_(hazards_of(&frame)[0]) {
        note_.store(code, std::memory_order_relaxed);
    }
    CodeNote(const CodeNote&) = delete;
    CodeNote& operator=(const CodeNote&) = delete;
    ~CodeNote() { note_.store(nullptr, std::memory_order_relaxed); }

private:
    std::atomic<const void*>& note_;
};

// What is left to do when a call ends. Most calls leave nothing.
struct FrameNote {
    tn_error* raised;  // The error that the call's code has raised, to be given to the caller.
    tn_object* held;   // A reference to release.
    bool holds_object; // The frame has a reference to its own object, to be released as well.
};

// Guards the list of thread records, and which thread has each of them.
extern TN_HIDDEN constinit Mutex threads_mutex;

// The library's record of one thread. Records are never freed: a new thread takes over the record
// of a thread that has ended, and with it the allocator caches that belong to its index.
struct Thread {
    FrameNote& note(const tn_frame* frame) const noexcept { return notes[frame - frames]; }

    std::size_t index = 0;
    tn_frame* frames = nullptr; // The bottom of the stack.
    FrameNote* notes = nullptr; // One for each frame.

    // While calls end out of order, this is the end of the frames that are in use or vacant, and
    // `tn_stack::top` may be too low. Otherwise it is null.
    std::atomic<tn_frame*> end_of_frames = nullptr;

    // The innermost of the calls that reloads are waiting for; see call_watch.hpp.
    std::atomic<const tn_frame*> watched = nullptr;

    // For a thread that an object has started through Tenon, this is that object.
    std::atomic<const tn_object*> home = nullptr;

    // The system's id for the thread, and the outermost functions on its stack, which show whose
    // code started it. Both are written before `stack`, when a thread takes the record. `origin` is
    // blank for the threads that Tenon starts.
    int id = 0;
    scheduler::OutermostCalls origin{};

    // Points to the thread's tn_this_thread. It is null while no thread has the record.
    tn_stack* stack TENON_GUARDED_BY(threads_mutex) = nullptr;
};

// The calling thread's record, which is null until the thread's first call, and a copy of the
// record's index for the allocator's fast path.
extern TN_HIDDEN constinit thread_local Thread* this_thread;
extern TN_HIDDEN constinit thread_local std::size_t this_thread_index;

// Each time that a reload closes gates is a "closing", and closings are numbered from 1. This is
// the number of the closing that the calling thread has made and not yet ended, or zero.
extern TN_HIDDEN constinit thread_local std::uint64_t this_thread_closing;

// Gives the calling thread a record, unless it has one.
Thread& attach_thread();

// Starts a thread that has a record from the outset. The record is allocated before the thread
// starts, because only the caller can report that there is no memory for it.
void start_attached_thread(const char* name, std::function<void()> body);

inline std::uint32_t attention_bits() noexcept {
    return __atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED);
}

// Sets attention bits on a thread, and returns the bits that were set before.
inline std::uint32_t set_attention(tn_stack& thread, std::uint32_t bits) noexcept {
    return __atomic_fetch_or(&thread.attention, bits, __ATOMIC_SEQ_CST);
}

inline void clear_attention(std::uint32_t bits) noexcept {
    __atomic_fetch_and(&tn_this_thread.attention, ~bits, __ATOMIC_SEQ_CST);
}

inline bool is_in_call() noexcept {
    return this_thread && tn_this_thread.top != this_thread->frames;
}

// Returns the calling thread's frames, outermost first. A frame whose gate is null is vacant.
inline std::span<const tn_frame> own_frames() noexcept {
    return this_thread ? std::span<const tn_frame>(this_thread->frames, tn_this_thread.top)
                       : std::span<const tn_frame>();
}

// Adds or removes one reason why each call of this thread must begin on the slow path. It does so
// by making the stack of calls seem full.
void force_slow_entry(bool is_forced) noexcept;

// Selects a set of gates. Another thread's frame may name a gate that has been freed, so a filter
// must only compare addresses.
using GateFilter = std::function<bool(const tn_gate*)>;

// Returns true if the calling thread is in a call through one of the gates. Frames marked
// `for_emission` do not count, since a signal emission pushes them only as a precaution.
bool is_this_thread_inside(const GateFilter& gates) noexcept;

// Counts the threads that have a frame in one of the gates. It is certain to see a frame only if
// the frame was pushed before the latest heavy_barrier().
std::size_t count_threads_inside(const GateFilter& gates) noexcept;

// Sets attention bits on each thread that is inside one of the gates, and returns whether there was
// any. Each of those threads is certain to see the bits when it leaves.
bool flag_threads_inside(const GateFilter& gates, std::uint32_t bits) noexcept;

// Like flag_threads_inside(), for the threads that have `address` as a hazard pointer.
bool flag_threads_holding(const void* address, std::uint32_t bits) noexcept;

// Selects frames of any thread. It is given a copy of the frame, since the thread runs on
// meanwhile, and the frame's address. The frame's gate and object may have been freed, so a filter
// must not follow those pointers unless it knows that they are alive.
using FrameFilter = std::function<bool(const Thread&, tn_frame copy, const tn_frame* address)>;

// Returns the thread's outermost frame that the filter selects, or null.
const tn_frame* find_call(const Thread& thread, const tn_stack& stack,
                          const FrameFilter& filter) noexcept;

// Calls `visit` for each running thread other than the caller, while holding `threads_mutex`.
void visit_other_threads(const std::function<void(Thread&, tn_stack&)>& visit);

inline tn_frame copy_of(const tn_frame* frame) noexcept {
    return {__atomic_load_n(&frame->gate, __ATOMIC_ACQUIRE),
            __atomic_load_n(&frame->object, __ATOMIC_RELAXED)};
}

} // namespace tenon::core
