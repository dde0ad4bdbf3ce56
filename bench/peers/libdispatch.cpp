#include "queue_work.hpp"

#ifdef HAVE_LIBDISPATCH

// Its headers use these unguarded, and GCC has them only from version 14.
#ifndef __has_feature
#define __has_feature(feature) 0
#define __has_extension(extension) 0
#endif
#include <cstring>

#include <dispatch/dispatch.h>

namespace bench {
namespace {

struct Libdispatch {
    using Queue = std::shared_ptr<dispatch_queue_s>;

    Queue serial() const {
        return {dispatch_queue_create(nullptr, DISPATCH_QUEUE_SERIAL),
                [](dispatch_queue_t queue) { dispatch_release(queue); }};
    }

    // The task travels as the context.
    template <class Task> void async(const Queue& queue, Task task) {
        static_assert(sizeof task <= sizeof(void*) && std::is_trivially_copyable_v<Task>);
        void* context = nullptr;
        if (!std::is_empty_v<Task>) std::memcpy(static_cast<void*>(&context), &task, sizeof task);
        dispatch_async_f(queue.get(), context,
                         [](void* bits) { (*reinterpret_cast<Task*>(&bits))(); });
    }
};

void do_nothing(void*) {}

void fan_out_with_libdispatch(std::int64_t count) {
    dispatch_group_t group = dispatch_group_create();
    dispatch_queue_t pool = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    for (; count > 0; --count) dispatch_group_async_f(group, pool, nullptr, do_nothing);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    dispatch_release(group);
}

void mix_with_libdispatch(std::int64_t count) {
    struct Work {
        Libdispatch::Queue serial = Libdispatch().serial();
        std::int64_t done = 0;
    } work;
    const auto task = [](void* context) {
        const auto add_one = [](void* done) { ++*static_cast<std::int64_t*>(done); };
        auto& [serial, done] = *static_cast<Work*>(context);
        dispatch_async_f(serial.get(), &done, add_one);
        dispatch_sync_f(serial.get(), &done, add_one);
    };
    dispatch_group_t group = dispatch_group_create();
    dispatch_queue_t pool = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    for (std::int64_t i = 0; i < count; ++i) dispatch_group_async_f(group, pool, &work, task);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    dispatch_release(group);
    check(work.done == 2 * count);
}

} // namespace

QueuePeer libdispatch_queues() {
    return {loop_of<SerialWork<Libdispatch>>(),
            repeat([queue = Libdispatch().serial()] {
                dispatch_sync_f(queue.get(), nullptr, do_nothing);
            }),
            loop_of<Rally<Libdispatch>>(),
            loop_of<ManyQueues<Libdispatch>>(),
            fan_out_with_libdispatch,
            mix_with_libdispatch};
}

} // namespace bench

#else

bench::QueuePeer bench::libdispatch_queues() { return {}; }

#endif
