// Queues. The tasks do nothing, so that the time is all the library's.
#include "rows.hpp"
#include "tenon_queues.hpp"

namespace bench {

Row queue_async() {
    return {"queue_async",
            loop_of<SerialWork<TenonQueues>>(),
            {{"libdispatch", libdispatch_queues().async}, {"Asio", asio_queues().async}},
            queue_tasks};
}

Row queue_sync() {
    const auto library = std::make_shared<TenonQueues>();
    return {"queue_sync",
            repeat([library, queue = library->serial()] { queue.sync([] {}); }),
            {{"libdispatch", libdispatch_queues().sync}}};
}

Row queue_mixed() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    const auto mix = [runtime, pool = runtime->global_queue(), serial = runtime->queue(),
                      group = runtime->group()](std::int64_t count) {
        std::int64_t done = 0;
        for (std::int64_t i = 0; i < count; ++i)
            group.async(pool, [&] {
                serial.async([&done] { ++done; });
                serial.sync([&done] { ++done; });
            });
        check(group.wait() && done == 2 * count);
    };
    return {"queue_mixed", mix, {{"libdispatch", libdispatch_queues().mixed}}, mixed_tasks};
}

Row queue_pingpong() {
    return {"queue_pingpong",
            loop_of<Rally<TenonQueues>>(),
            {{"libdispatch", libdispatch_queues().pingpong}, {"Asio", asio_queues().pingpong}},
            queue_hops};
}

Row queue_many() {
    return {"queue_many",
            loop_of<ManyQueues<TenonQueues>>(),
            {{"libdispatch", libdispatch_queues().many}, {"Asio", asio_queues().many}},
            queue_tasks};
}

Row queue_fanout() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    const auto fan_out = [runtime, pool = runtime->global_queue(),
                          group = runtime->group()](std::int64_t count) {
        for (; count > 0; --count) group.async(pool, [] {});
        check(group.wait());
    };
    return {"queue_fanout",
            fan_out,
            {{"oneTBB", tbb_queues().fanout}, {"libdispatch", libdispatch_queues().fanout}},
            queue_tasks};
}

} // namespace bench
