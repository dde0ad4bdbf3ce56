#include "gate/fibres.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

constinit thread_local struct {
    tn_frame* first_vacant;
    std::size_t in_use;
    std::uintptr_t calls_begun;
} frame_pool{};

// In a pool, the word after a frame's mark orders the calls by when they began. In a vacant frame,
// it is the address of the next vacant one.
std::uintptr_t& order_of(const tn_frame* frame) noexcept {
    return reinterpret_cast<std::uintptr_t*>(const_cast<tn_frame*>(frame) +
                                             TN_DETAIL_MARK_DISTANCE)[1];
}

void set_top(tn_frame* top) noexcept {
    __atomic_store_n(&tn_this_thread.top, top, __ATOMIC_RELEASE);
}

} // namespace

void start_frame_pool(const tn_frame* ending) noexcept {
    if (!this_thread || std::less<>()(ending, this_thread->frames) ||
        !std::less<>()(ending, this_thread->frames + hazard_distance))
        fatal(
            "a call has ended on another thread than it began on; keep a fibre on one thread while "
            "it is in a call");
    if (has_frame_pool()) return;
    // A binary that was built for ABI 1.0 may have lowered `top` past this frame.
    if (tn_this_thread.top <= ending)
        fatal(
            "a call has ended out of turn in a binary that was built for ABI 1.0; build it again");
    frame_pool = {};
    for (const tn_frame& each : own_frames()) order_of(&each) = ++frame_pool.calls_begun;
    frame_pool.in_use = own_frames().size();
    this_thread->end_of_frames = tn_this_thread.top;
    set_attention(tn_this_thread, attention::fibres);
    force_slow_entry(true);
}

bool has_vacant_frame() noexcept { return has_frame_pool() && frame_pool.first_vacant; }

tn_frame* take_pooled_frame() noexcept {
    tn_frame* frame = frame_pool.first_vacant;
    if (frame) {
        frame_pool.first_vacant =
            reinterpret_cast<tn_frame*>(order_of(frame)); // NOLINT(*-int-to-ptr)
    } else {
        frame = this_thread->end_of_frames;
        __atomic_store_n(&frame->gate, nullptr, __ATOMIC_RELEASE);
        this_thread->end_of_frames = frame + 1;
        set_top(frame + 1);
    }
    order_of(frame) = ++frame_pool.calls_begun;
    ++frame_pool.in_use;
    return frame;
}

void vacate(tn_frame* frame) noexcept {
    __atomic_store_n(&frame->gate, nullptr, __ATOMIC_RELEASE);
    tn_detail_set_mark(frame, 0);
    order_of(frame) =
        reinterpret_cast<std::uintptr_t>(std::exchange(frame_pool.first_vacant, frame));
    if (--frame_pool.in_use > 0) return set_top(this_thread->end_of_frames);
    set_top(this_thread->frames);
    this_thread->end_of_frames = nullptr;
    clear_attention(attention::fibres);
    force_slow_entry(false);
}

// Stacks grow downwards, so the nearest mark above the stack pointer is on this fibre's stack.
// Several frames may have nearly that mark, and then the latest of them is the innermost.
tn_frame* search_frames(bool (*wanted)(const tn_frame&)) noexcept {
    const std::uintptr_t lowest =
        reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()) - mark_slack;
    const auto counts = [wanted](const tn_frame& frame) {
        return frame.gate && mark_of(&frame) != TN_DETAIL_IDLE_MARK && (!wanted || wanted(frame));
    };
    std::uintptr_t nearest = UINTPTR_MAX;
    for (const tn_frame& each : own_frames())
        if (counts(each) && mark_of(&each) >= lowest) nearest = std::min(nearest, mark_of(&each));

    const bool is_pool = has_frame_pool();
    const tn_frame* found = nullptr;
    for (const tn_frame& each : own_frames()) {
        const std::uintptr_t mark = mark_of(&each);
        const bool may_be_ours =
            nearest == UINTPTR_MAX || mark == 0 || mark - nearest <= mark_slack;
        if (counts(each) && may_be_ours &&
            (!found || !is_pool || order_of(&each) > order_of(found)))
            found = &each;
    }
    return const_cast<tn_frame*>(found);
}

} // namespace tenon::core
