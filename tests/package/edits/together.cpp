// Run beside the plugins. Prints together.expected.
#include <iostream>

#include "messages.hpp"

int main() { // NOLINT(*-exception-escape)
    tenon::Runtime runtime;
    const tenon::Plugin tracking = runtime.load("libtracker2.so"), // NOLINT(*-isolate-declaration)
        planning = runtime.load("libplanner2.so");
    const auto tracker = runtime.create<Follower>("demo.Tracker");
    const auto planner = runtime.create("demo.Planner");
    tracker->feed({"lidar", {}, {}});
    planner.call("watch", tracker);
    std::cout << planner.call("plan").as<std::string>() << '\n';

    try {
        tracking.reload("libtracker3.so"); // The planner still calls the old Census::count.
    } catch (const tenon::Error&) {
        std::cout << "alone: refused\n";
    }

    runtime.reload(
        {{tracking, "libtracker3.so"}, {planning, "libplanner3.so"}}); // Both or neither.

    const auto frame = tracking.hold(); // No reload of this plugin lands while the guard lives.
    std::cout << planner.call("plan").as<std::string>() << '\n' << tracker->describe() << '\n';
}
