// The pool's threads and its use of the processor, in a process that has done nothing else.
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <latch>
#include <span>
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

    // Tasks that mix async and sync on one serial queue finish without many more threads.
    long total = 0;
    for (int i = 0; i < 20000; ++i)
        group.async(runtime.global_queue(), [&] {
            queues.front().async([&] { ++total; });
            queues.front().sync([&] { ++total; });
        });
    group.wait();
    expect(total == 40000, "a task was lost");
    expect(take_census().threads <= CPU_COUNT(&allowed) + 32,
           "sync behind async takes many threads");

    // A worker that blocks in the kernel, and not in Tenon, is replaced too.
    std::latch all_running(CPU_COUNT(&allowed) + 3);
    for (int i = 0; i < CPU_COUNT(&allowed) + 3; ++i)
        group.async(runtime.global_queue(), [&] { all_running.arrive_and_wait(); });
    expect(group.wait(30s), "workers that are blocked in the kernel are not replaced");

    // A line that stands still does not keep other tasks from running.
    const tenon::Semaphore passed = runtime.semaphore();
    group.async(queues.front(), [&] { expect(passed.wait(30s), "a line has starved the pool"); });
    for (int i = 0; i < 40; ++i)
        group.async(runtime.global_queue(), [&] { queues.front().sync([] {}); });
    group.async(runtime.global_queue(), [&] { passed.signal(); });
    group.wait();

    // A timer goes on while tasks of more serial queues than the cap are blocked in the kernel.
    {
        std::latch released(1);
        const tenon::Semaphore ticks = runtime.semaphore();
        const tenon::Source ticker = tenon::Source::timer(queues.back(), 0ms, 1ms);
        ticker.on_event([ticks] { ticks.signal(); });
        ticker.activate();
        std::atomic<int> blocked = 0;
        for (const tenon::Queue& each : std::span(queues).first(400))
            group.async(each, [&] { ++blocked, released.wait(); });
        while (blocked < 256) std::this_thread::sleep_for(1ms);
        while (ticks.wait(0s)) continue;
        for (int i = 0; i < 200; ++i) expect(ticks.wait(30s), "a timer has stopped at the cap");

        // So does a timer whose queue was already waiting for a worker when the timer first fired.
        const tenon::Queue inner = runtime.queue();
        inner.set_queue(queues[400]);
        group.async(inner, [] {});
        const tenon::Semaphore fired = runtime.semaphore();
        const tenon::Source late = tenon::Source::timer(inner, 1ms);
        late.on_event([fired] { fired.signal(); });
        late.activate();
        const bool has_fired = fired.wait(30s);
        released.count_down();
        group.wait();
        expect(has_fired, "a timer has not fired on a queue that was waiting at the cap");
    }

    // Tasks that block get more threads, but only up to the cap.
    const tenon::Semaphore started = runtime.semaphore();
    const tenon::Semaphore go_on = runtime.semaphore();
    const int cap = CPU_COUNT(&allowed) + 256 + 16;
    for (int i = 0; i < cap + 20; ++i)
        group.async(runtime.global_queue(), [&] {
            started.signal();
            go_on.wait();
        });
    int running = 0;
    while (started.wait(running < 257 ? 30s : 200ms)) ++running;

    // Timers still fire at the cap.
    const tenon::Source alarm = tenon::Source::timer(queues.back(), 1ms);
    alarm.on_event([&] { started.signal(); });
    alarm.activate();
    expect(started.wait(30s), "a timer has not fired while the pool was at its cap");
    for (int i = 0; i < cap + 20; ++i) go_on.signal();
    group.wait();
    expect(running > 256 && running <= cap,
           std::to_string(running) + " tasks were blocked at once");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
