// The pool's threads and its use of the processor, in a process that has done nothing else.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include <sched.h>
#include <tenon/tenon.hpp>

namespace {

using namespace std::chrono_literals;

struct Census {
    int threads = 0;
    long switches = 0; // A thread that is woken, however briefly, adds to this.
};

Census take_census() {
    Census census;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream status(thread.path() / "status");
        std::string line;
        if (!std::getline(status, line) || line.find("tenon") == std::string::npos) continue;
        ++census.threads;
        while (std::getline(status, line))
            if (line.find("ctxt_switches") != std::string::npos)
                census.switches += std::stol(line.substr(line.find(':') + 1));
    }
    return census;
}

void expect(bool holds, const std::string& what) {
    if (!holds) throw std::runtime_error(what);
}

bool falls_asleep() {
    for (int tries = 0; tries < 100; ++tries) {
        const long before = take_census().switches;
        std::this_thread::sleep_for(100ms);
        if (take_census().switches == before) return true;
    }
    return false;
}

} // namespace

int main(int argc, char**) try {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (argc > 1) {
        const auto here = static_cast<std::size_t>(sched_getcpu());
        CPU_ZERO(&allowed);
        CPU_SET(here, &allowed);
        sched_setaffinity(0, sizeof allowed, &allowed);
    }

    const tenon::Runtime runtime;
    std::vector<tenon::Queue> queues(10000);
    for (tenon::Queue& each : queues) each = runtime.queue();
    queues.front().sync([] {});
    expect(take_census().threads == 0, "a thread has started before its first use");

    const tenon::Group group = runtime.group();
    for (int round = 0; round < 10; ++round)
        for (const tenon::Queue& each : queues) group.async(each, [] {});
    group.wait();
    const int threads = take_census().threads;
    expect(threads >= 2 && threads <= CPU_COUNT(&allowed) + 4,
           "the pool has " + std::to_string(threads) + " threads");

    const tenon::Source timer = tenon::Source::timer(queues.front(), 1h);
    timer.activate();
    expect(falls_asleep(), "an idle runtime keeps waking up");

    // Tasks that block get more threads, but only up to the cap.
    const tenon::Semaphore started = runtime.semaphore();
    const tenon::Semaphore go_on = runtime.semaphore();
    const int cap = CPU_COUNT(&allowed) + 256;
    for (int i = 0; i < cap + 20; ++i)
        group.async(runtime.global_queue(), [&] {
            started.signal();
            go_on.wait();
        });
    int running = 0;
    while (started.wait(running < 257 ? 30s : 200ms)) ++running;
    for (int i = 0; i < cap + 20; ++i) go_on.signal();
    group.wait();
    expect(running > 256 && running <= cap,
           std::to_string(running) + " tasks were blocked at once");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
