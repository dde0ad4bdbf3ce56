// Queues. The tasks do nothing, so that the time is all the library's.
#include "rows.hpp"
#include "tenon_queues.hpp"

namespace bench {

Row queue_async() {
    return {"queue_async",
            0.7,
            loop_of<SerialWork<TenonQueues>>(),
            {{"libdispatch", libdispatch_queues().async}, {"Asio", asio_queues().async}},
            queue_tasks};
}

Row queue_sync() {
    const auto library = std::make_shared<TenonQueues>();
    return {"queue_sync",
            1.0,
            repeat([library, queue = library->serial()] { queue.sync([] {}); }),
            {{"libdispatch", libdispatch_queues().sync}}};
}

Row queue_pingpong() {
    return {"queue_pingpong",
            0.7,
            loop_of<Rally<TenonQueues>>(),
            {{"libdispatch", libdispatch_queues().pingpong}, {"Asio", asio_queues().pingpong}},
            queue_hops};
}

Row queue_many() {
    return {"queue_many",
            0.5,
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
            1.0,
            fan_out,
            {{"oneTBB", tbb_queues().fanout}, {"libdispatch", libdispatch_queues().fanout}},
            queue_tasks};
}

} // namespace bench
