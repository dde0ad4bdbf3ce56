// Threads call and create a plugin's objects while it is reloaded. No call is lost, each thread
// sees each version, and the plugin is unmapped at the end.
#include <atomic>
#include <iostream>
#include <thread>
#include <vector>

#include "package/contract/counter.hpp"

int main() { // NOLINT(*-exception-escape)
    constexpr int reloads = 10;
    tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(PLUGIN_DIRECTORY "/libtally1.so");
    std::atomic<bool> is_done = false;
    std::atomic<int> failures = 0;
    std::atomic<char> versions_seen[2] = {};

    std::vector<std::thread> threads;
    threads.reserve(std::size(versions_seen));
    for (std::atomic<char>& seen : versions_seen)
        threads.emplace_back([&] {
            const auto counter = runtime.create<demo::Counter>("demo.Tally");
            for (std::int64_t calls = 1; !is_done; ++calls) {
                if (counter->add(1) != calls) ++failures;
                seen = runtime.create<demo::Counter>("demo.Tally")->describe()[0];
                seen.notify_one();
                std::this_thread::yield();
            }
        });

    for (int i = 0; i < reloads; ++i) {
        const char version = i % 2 == 0 ? '2' : '1';
        plugin.reload(std::string(PLUGIN_DIRECTORY "/libtally") + version + ".so");
        for (const std::atomic<char>& seen : versions_seen)
            for (char last = seen; last != version; last = seen) seen.wait(last);
    }
    is_done = true;
    for (std::thread& each : threads) each.join();

    const tenon::UnloadReport report = plugin.unload();
    std::cout << failures << " calls went wrong\n" << report << '\n';
    return failures == 0 && report.unmapped() ? 0 : 1;
}
