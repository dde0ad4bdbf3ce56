// Run beside the plugins. Prints state.expected.
#include <iostream>

#include "messages.hpp"

using namespace std::chrono_literals;

int main() { // NOLINT(*-exception-escape)
    tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load("libtracker1.so");
    const auto tracker = runtime.create<Follower>("demo.Tracker");
    tracker->feed({"lidar", 10ms, {1, 2}});
    tracker->feed({"radar", 20ms, {3, 4}});

    plugin.reload("libtracker2.so"); // Reading has gained a field, and Mode an enumerator.
    tracker->feed({"lidar", 30ms, {5, 6}});

    for (const auto& [sensor, readings] : tracker->tracks())
        for (const Reading& each : readings)
            std::cout << sensor << " at " << each.at.count() << " is at " << each.position[1]
                      << '\n';
    std::cout << (tracker->mode() == Mode::follow ? "following" : "lost") << '\n';
    std::cout << tracker->describe() << '\n';
}
