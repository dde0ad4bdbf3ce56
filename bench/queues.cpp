// Queues. The tasks do nothing, so that the time is all the library's.
#include <filesystem>
#include <fstream>

#include <malloc.h>
#include <tenon/tenon.hpp>

#include "queue_work.hpp"
#include "rows.hpp"

namespace bench {
namespace {

struct TenonQueues {
    using Queue = tenon::Queue;

    Queue serial() const { return runtime.queue(); }
    template <class Task> void async(const Queue& queue, Task task) { queue.async(task); }

    tenon::Runtime runtime;
};

int count_tenons_threads() {
    int count = 0;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(thread.path() / "comm") >> name;
        count += name == "tenon" ? 1 : 0;
    }
    return count;
}

} // namespace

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

std::string queue_footprint() {
    const TenonQueues library;
    std::vector<tenon::Queue> queues(queue_count);
    const std::size_t before = mallinfo2().uordblks;
    for (tenon::Queue& each : queues) each = library.serial();
    const std::size_t bytes = (mallinfo2().uordblks - before + queue_count - 1) / queue_count;

    static ManyQueues<TenonQueues> work;
    work.run(queue_tasks);
    return "A serial queue takes " + std::to_string(bytes) + " bytes. After " +
           std::to_string(queue_count) + " busy queues, Tenon has " +
           std::to_string(count_tenons_threads()) + " threads.";
}

} // namespace bench
