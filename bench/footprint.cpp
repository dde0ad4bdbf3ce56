// The memory, threads and idle time that Tenon takes.
#include <filesystem>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <malloc.h>

#include "plugins/adder.hpp"
#include "rows.hpp"
#include "tenon_queues.hpp"

namespace bench {
namespace {

// What the allocator has given out for each of many, its own overhead included.
template <class Make> double bytes_each(Make make) {
    std::vector<tenon::Ref<>> all(100000);
    const std::size_t before = mallinfo2().uordblks;
    for (tenon::Ref<>& each : all) each = make();
    return static_cast<double>(mallinfo2().uordblks - before) / static_cast<double>(all.size());
}

struct Threads {
    int count = 0;
    std::int64_t running_ns = 0;
};

Threads tenons_threads() {
    Threads threads;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::int64_t running_ns = 0;
        std::ifstream(thread.path() / "comm") >> name;
        if (name != "tenon" || !(std::ifstream(thread.path() / "schedstat") >> running_ns))
            continue;
        ++threads.count;
        threads.running_ns += running_ns;
    }
    check(threads.count > 0);
    return threads;
}

} // namespace

std::string footprint() {
    const tenon::Runtime runtime;
    const tenon::Type small = runtime.load(ONE_TYPE).type("Small");
    const double object = bytes_each([&] { return small.create(); }) - sizeof(Small);
    const double queue = bytes_each([&] { return runtime.queue(); });

    static ManyQueues<TenonQueues> work;
    work.run(queue_tasks);
    const int after_work = tenons_threads().count; // Extra workers stay for five seconds.

    std::this_thread::sleep_for(std::chrono::seconds(6));
    const Threads idle = tenons_threads();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return fmt::format(
        "An object takes {:.1f} bytes beyond its state, and a serial queue {:.1f} in all.\n"
        "{} busy queues leave Tenon with {} threads. Once idle it has {}, which run for {} ns a "
        "second.",
        object, queue, queue_count, after_work, idle.count,
        tenons_threads().running_ns - idle.running_ns);
}

} // namespace bench
