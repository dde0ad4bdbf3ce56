// What one of a thing costs among ten times as many.
#include <latch>
#include <map>
#include <thread>

#include <fmt/format.h>

#include "copies.hpp"
#include "plugins/adder.hpp"
#include "plugins/faces.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

// Each of these works on that many things, and gives the time that counts.
using SizedWork = Clock::duration (*)(std::size_t);

template <class Step> Clock::duration timed(const Step& step) {
    const Clock::time_point start = Clock::now();
    step();
    return Clock::now() - start;
}

std::vector<std::string> add_types(const tenon::Runtime& runtime, std::size_t count) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < count; ++i) {
        names.push_back(fmt::format("Scale{:05}", i));
        runtime.add_type(tenon::type<Small>(names.back().c_str()).implements<Adder>());
        check(runtime.create<Adder>(names.back())->add(2, 3) == 5);
    }
    return names;
}

Clock::duration register_types(std::size_t count) {
    return timed([&] { add_types(tenon::Runtime(), count); });
}

Clock::duration create_by_names(std::size_t count) {
    const tenon::Runtime runtime;
    const std::vector<std::string> names = add_types(runtime, count);
    return timed([&] {
        for (const std::string& each : names) keep(runtime.create<Adder>(each).handle());
    });
}

Clock::duration hold_objects(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Type type = runtime.load(ONE_TYPE).type("Small");
    std::vector<tenon::Ref<>> all(count);
    return timed([&] {
        for (tenon::Ref<>& each : all) each = type.create();
        all.clear();
    });
}

Clock::duration move_objects(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(RECORD);
    std::vector<tenon::Ref<>> all(count);
    for (tenon::Ref<>& each : all) each = plugin.create("Record000", {{"label", "three"}});
    const tenon::ReloadReport report = plugin.reload();
    check(report.moved() == count);
    return report.pause();
}

// A directory with that many plugins.
std::string directory_of(std::size_t count) {
    static std::map<std::size_t, std::string> made;
    if (!made.contains(count))
        made[count] = std::filesystem::path(make_copies(RECORD, count).front()).parent_path();
    return made[count];
}

Clock::duration discover_plugins(std::size_t count) {
    const std::string directory = directory_of(count);
    return timed([&] { check(tenon::Runtime().scan(directory).size() == count); });
}

Clock::duration load_plugins(std::size_t count) {
    const tenon::Runtime runtime;
    const std::vector<tenon::Plugin> all = runtime.scan(directory_of(count));
    return timed([&] {
        for (const tenon::Plugin& each : all) runtime.require(each.name());
        for (const tenon::Plugin& each : all) check(each.unload().unmapped());
    });
}

Clock::duration use_queues(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Group group = runtime.group();
    std::vector<tenon::Queue> all(count);
    return timed([&] {
        for (tenon::Queue& each : all) each = runtime.queue();
        for (int round = 0; round < 10; ++round)
            for (const tenon::Queue& each : all) group.async(each, [] {});
        check(group.wait());
        all.clear();
    });
}

Clock::duration emit_details(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Ref<> small = runtime.load(HIERARCHY).create("Small");
    std::vector<tenon::Quark> details;
    std::size_t heard = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string name = fmt::format("detail{}", i);
        details.emplace_back(name);
        small.connect<Fired>([&heard](int) { ++heard; }, {.detail = name}).detach();
    }
    return timed([&] {
        for (const tenon::Quark each : details) small.emit_detailed<Fired>(each, 7);
        check(heard == count);
    });
}

Clock::duration resolve_children(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Type type = runtime.load(ONE_TYPE).type("Small");
    std::vector<std::string> names(count);
    for (std::size_t i = 0; i < count; ++i)
        names[i] = runtime.root().add_child(fmt::format("child{}", i), type.create());
    return timed([&] {
        for (const std::string& each : names) keep(runtime.resolve(each).handle());
    });
}

// The threads are all alive at once, and have ended before the timing starts.
Clock::duration connect_after_threads(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Ref<> small = runtime.load(HIERARCHY).create("Small");
    std::latch all_have_called(static_cast<std::ptrdiff_t>(count));
    std::vector<std::jthread> threads(count);
    for (std::jthread& each : threads)
        each = std::jthread([&] {
            small.call("add", 2, 3);
            all_have_called.arrive_and_wait();
        });
    threads.clear();
    return timed([&] {
        for (std::size_t i = 0; i < count; ++i) {
            const tenon::Connection connection = small.connect<Fired>([](int) {});
            small.emit<Fired>(7);
        }
    });
}

// Does the same amount of work whatever the size, in as many rounds as that takes.
Loop in_rounds(SizedWork work, std::size_t size) {
    return [=](std::int64_t count) {
        Clock::duration sum{};
        for (auto left = static_cast<std::size_t>(count); left > 0; left -= size) sum += work(size);
        count_only(sum);
    };
}

std::string line(const char* what, SizedWork work, std::size_t few) {
    const Result times = measure({what,
                                  in_rounds(work, 10 * few),
                                  {{"", in_rounds(work, few)}},
                                  static_cast<std::int64_t>(10 * few)});
    const double among_few = times.peer.value_or(0);
    return fmt::format("\n{:<36} {:>7} {:>10.0f} {:>10.0f} {:>6.2f}", what, few, among_few,
                       times.tenon, times.tenon / among_few);
}

} // namespace

std::string scale() {
    std::string table =
        fmt::format("{:<36} {:>7} {:>10} {:>10} {:>6}", "one of n", "n", "ns", "at 10 n", "ratio");
    table += line("type: register, and first use", register_types, 1000);
    table += line("type: create by its name", create_by_names, 1000);
    table += line("object: create, hold, destroy", hold_objects, 100000);
    table += line("object: the pause of a reload", move_objects, 10000);
    table += line("plugin: discover", discover_plugins, 50);
    table += line("plugin: load, hold, unload", load_plugins, 50);
    table += line("queue: make, run 10 tasks, destroy", use_queues, 10000);
    table += line("detail: emit to its one handler", emit_details, 1000);
    table += line("child: resolve a relative path", resolve_children, 1000);
    table += line("ended thread: connect and emit", connect_after_threads, 200);
    return table;
}

} // namespace bench
