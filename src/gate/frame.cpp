#include "gate/frame.hpp"

#include "base/failure.hpp"
#include "base/platform/barrier.hpp"

namespace tenon::core {

tn_frame* push_frame_slow(const tn_gate* gate, tn_object* object) {
    const Thread& thread = attach_thread();
    if (tn_this_thread.top >= thread.frames + limits::call_depth && !has_vacant_frame())
        fail(TN_LIMIT, "calls nest {} deep at most", limits::call_depth);
    return push_frame_regardless(gate, object);
}

tn_frame* push_frame_regardless(const tn_gate* gate, tn_object* object) noexcept {
    if (guard(nullptr, attach_thread) != TN_OK)
        fatal("there is no memory for a thread's call records");
    tn_frame* frame = tn_this_thread.top;
    if (has_frame_pool()) {
        frame = take_pooled_frame();
        __atomic_store_n(&frame->object, object, __ATOMIC_RELAXED);
        __atomic_store_n(&frame->gate, gate, __ATOMIC_RELEASE);
    } else {
        push_frame_at(frame, gate, object);
    }
    light_barrier();
    return frame;
}

} // namespace tenon::core
