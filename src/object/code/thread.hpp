// Each thread's stack of running calls, and how other threads look at it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include <tenon/call.h>
#include <tenon/runtime.h>

#include "base/limits.hpp"

namespace tenon::core {

class Class;
class Errand;
struct Spare;

// The bits of tn_stack::attention.
namespace attention {
inline constexpr std::uint32_t notes = 1;    // A frame has a note, or a release is postponed.
inline constexpr std::uint32_t collect = 2;  // An owner waits for this thread to leave it.
inline constexpr std::uint32_t fenced = 4;   // Without membarrier, every leave needs a fence.
inline constexpr std::uint32_t sweep = 8;    // Something retired waits for this thread's hazard.
inline constexpr std::uint32_t watched = 16; // A reload waits for `Thread::watched` to end.
} // namespace attention

// A frame's two hazards lie at a fixed distance from it; see hazard.hpp. That is not a whole number
// of pages, or the processor would take a store to one for a store to the other.
using Hazards = std::array<std::atomic<const void*>, 2>;
inline constexpr std::size_t hazard_distance = limits::call_depth + 128;

inline Hazards& hazards_of(const tn_frame* frame) noexcept {
    static_assert(sizeof(Hazards) == sizeof(tn_frame));
    return *reinterpret_cast<Hazards*>(const_cast<tn_frame*>(frame) + hazard_distance);
}

// Records are never freed. A new thread takes over that of an ended one, with its object caches.
struct Thread {
    // What is left to do when a frame ends.
    struct Note {
        tn_error* raised;
        tn_object* home; // A reference, for a function that has none of its own.
        bool holds_object;
    };

    Note& note(const tn_frame* frame) const noexcept { return notes[frame - frames]; }

    std::size_t index = 0;
    tn_frame* frames = nullptr;
    Note* notes = nullptr;
    std::size_t open_notes = 0;

    std::size_t destructor_depth = 0;
    std::vector<tn_object*> postponed; // References to give up once no destructor is running.
    bool releasing_postponed = false;

    // The classes that it alone creates from; see Preview.
    const std::unordered_map<const tn_type*, Class*>* incoming = nullptr;

    const Spare* spare = nullptr;
    const Errand* errand = nullptr;
    const tn_frame* starting = nullptr; // That of the start hook that is running.
    bool drains_queues = false; // So work that a reload waits for may be waiting for this thread.
    std::atomic<const tn_frame*> watched = nullptr;

    tn_stack* shared = nullptr; // Null while no thread has the record.
};

// Null until the thread's first call.
extern __attribute__((tls_model("initial-exec"))) constinit thread_local Thread* this_thread;
extern __attribute__((tls_model(
    "initial-exec"))) constinit thread_local std::size_t this_thread_index; // Its `index`.

Thread& attach_thread();
// The caller finds the record for the new thread, which could tell nobody of a failure.
void start_attached_thread(const char* name, std::function<void()> body);

inline std::uint32_t attention_bits() noexcept {
    return __atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED);
}

// Returns the bits that were set before.
inline std::uint32_t set_attention(tn_stack& thread, std::uint32_t bits) noexcept {
    return __atomic_fetch_or(&thread.attention, bits, __ATOMIC_SEQ_CST);
}

inline void clear_attention(std::uint32_t bits) noexcept {
    __atomic_fetch_and(&tn_this_thread.attention, ~bits, __ATOMIC_SEQ_CST);
}

// Null outside any call.
inline tn_frame* innermost_frame() noexcept {
    const bool in_call = this_thread && tn_this_thread.top != this_thread->frames;
    return in_call ? tn_this_thread.top - 1 : nullptr;
}

// Another thread's frame may name a gate that is gone, so a filter compares addresses only.
using GateFilter = std::function<bool(const tn_gate*)>;

bool is_this_thread_inside(const GateFilter& gates) noexcept;

// Sees every frame that was pushed before the last heavy barrier and is still there.
std::size_t count_threads_inside(const GateFilter& gates) noexcept;

// True if any thread is inside. Each of them is then certain to see `bits` when it leaves.
bool flag_threads_inside(const GateFilter& gates, std::uint32_t bits) noexcept;

// The same for threads that have `address` as a hazard.
bool flag_threads_holding(const void* address, std::uint32_t bits) noexcept;

// Marks the outermost call that each thread is running inside, and tells whether one of the calls
// so marked is still running.
void watch_calls_inside(const GateFilter& gates) noexcept;
bool is_watched_call_inside(const GateFilter& gates) noexcept;

} // namespace tenon::core
