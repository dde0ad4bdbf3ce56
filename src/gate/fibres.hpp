// A thread that runs fibres may suspend a call, begin others, and end them in any order.
//
// Frames form a stack until a call ends out of turn. From then until the thread's last call ends,
// they form a pool: an ended call's frame is vacant, and the next call takes it. Every call then
// begins and ends on the slow path. No scheduler tells Tenon of its switches, so the running
// fibre's frames are found by their marks, which are addresses on its stack.
#pragma once

#include "gate/thread.hpp"

namespace tenon::core {

inline bool has_frame_pool() noexcept { return (attention_bits() & attention::fibres) != 0; }

// Turns the thread's frames into a pool, unless they are one. Ends the process if `ending`, the
// frame that is out of turn, is another thread's.
void start_frame_pool(const tn_frame* ending) noexcept;

// These take a frame from the pool and put one back. The caller of take_pooled_frame() fills it in.
tn_frame* take_pooled_frame() noexcept;
void vacate(tn_frame* frame) noexcept;
bool has_vacant_frame() noexcept;

// Returns the running fibre's innermost frame among those that `wanted` accepts, or among all if
// that is null. If the fibre has none, it runs on behalf of another's call, and this returns the
// latest frame. The idle frame of a tenon::Entered never counts.
tn_frame* search_frames(bool (*wanted)(const tn_frame&)) noexcept;

// A mark may lie this far from the stack pointer of its call. A stack with less room than this left
// is about to overflow, so no other fibre's mark can be as near.
inline constexpr std::uintptr_t mark_slack = 4096;

inline std::uintptr_t mark_of(const tn_frame* frame) noexcept {
    return *reinterpret_cast<const std::uintptr_t*>(frame + TN_DETAIL_MARK_DISTANCE);
}

// Returns the frame of the innermost call that the running code is in, or null if there is none.
TN_INLINE tn_frame* innermost_frame() noexcept {
    if (!is_in_call()) return nullptr;
    tn_frame* const latest = tn_this_thread.top - 1;
    const std::uintptr_t mark = mark_of(latest);
    const bool is_near =
        mark - reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()) < mark_slack;
    return TN_LIKELY(is_near || mark == 0) && TN_LIKELY(!has_frame_pool()) ? latest
                                                                           : search_frames(nullptr);
}

// Scopes that live on the machine's stack are linked through the member `outer`, innermost first.
// This takes `scope` out of such a list, in which another fibre's scopes may come before it.
template <class Link, class Scope>
TN_INLINE void leave_scope(Link& innermost, const Scope* scope, Link Scope::* outer) noexcept {
    Link* link = &innermost;
    while (TN_UNLIKELY(*link != scope)) link = &(const_cast<Scope*>(*link)->*outer);
    *link = scope->*outer;
}

} // namespace tenon::core
