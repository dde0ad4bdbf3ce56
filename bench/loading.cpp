// Loading, reloading and unloading plugins.
#include <memory>

#include "copies.hpp"
#include "peers/poco.hpp"
#include "peers/reflection.hpp"
#include "peers/serialisers.hpp"
#include "plugins/adder.hpp"
#include "plugins/data.hpp"
#include "rows.hpp"

namespace bench {

// Tenon also lists the directory, and registers each plugin and its type in a new runtime.
Row discover() {
    const std::string directory = std::filesystem::path(make_copies(RECORD).front()).parent_path();
    const auto scan = [directory](std::int64_t count) {
        const tenon::Runtime runtime;
        check(std::ssize(runtime.scan(directory)) == count && runtime.try_type("Record499"));
    };
    return {"discover", scan, {qt_discover()}, copy_count};
}

Row reload_pause() {
    constexpr std::int64_t objects = 10000;
    const auto runtime = std::make_shared<tenon::Runtime>();
    const tenon::Plugin plugin = runtime->load(RECORD);
    const auto create = [runtime, type = plugin.type("Record000")](std::int64_t count) {
        const tenon::Settings settings = {{"value", 1}, {"weight", 2.5}, {"label", "three"}};
        std::vector<tenon::Ref<>> made(static_cast<std::size_t>(count));
        const auto start = std::chrono::steady_clock::now();
        for (tenon::Ref<>& each : made) each = type.create(settings);
        count_only(std::chrono::steady_clock::now() - start);
        return made;
    };
    const auto reload = [create, plugin](std::int64_t count) {
        const std::vector<tenon::Ref<>> live = create(count);
        const tenon::ReloadReport report = plugin.reload();
        check(report.moved() == live.size() && live.back().get<double>("weight") == 2.5);
        count_only(report.pause());
    };
    return {"reload_pause", reload, {{"creating them", create}}, objects};
}

Row reload_large() {
    constexpr std::int64_t length = 100'000'000 / sizeof(std::int64_t);
    const auto runtime = std::make_shared<tenon::Runtime>();
    const tenon::Plugin plugin = runtime->load(STRUCTS);
    const tenon::Ref<> buffer = plugin.create("Buffer");
    buffer.call("fill", length);
    const auto reload = [runtime, plugin, buffer](std::int64_t) {
        const tenon::ReloadReport report = plugin.reload();
        check(report.moved() == 1 && buffer.call("intact").as<std::int64_t>() == length);
        count_only(report.pause());
    };
    const auto numbers = std::make_shared<std::vector<std::int64_t>>(make_numbers(length));
    const auto copy = [numbers](std::int64_t) {
        const auto start = std::chrono::steady_clock::now();
        const std::vector<std::int64_t> made(numbers->begin(), numbers->end());
        keep(made.data());
        count_only(std::chrono::steady_clock::now() - start);
        check(count_intact(made) == length);
    };
    return {"reload_large", reload, {{"copying it", copy}}, 1};
}

// Going back to the first version would drop the new field, so each sample has its own runtime.
Row reload_converted() {
    constexpr std::int64_t tracks = 100000;
    const auto reload = [](std::int64_t count) {
        const tenon::Runtime runtime;
        const tenon::Plugin plugin = runtime.load(STRUCTS);
        const tenon::Ref<> tracker = plugin.create("Tracker");
        tracker.call("fill", count);
        const tenon::ReloadReport report = plugin.reload(EDITED_STRUCTS);
        check(report.moved() == 1 && tracker.call("converted").as<std::int64_t>() == count);
        count_only(report.pause());
    };
    return {"reload_converted", reload, {cereal_reload()}, tracks};
}

Row load_cycle() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    const auto cycle = [runtime] {
        const tenon::Plugin plugin = runtime->load(ONE_TYPE);
        keep(runtime->create<Adder>("Small").handle());
        check(plugin.unload().unmapped());
    };
    return {"load_cycle", repeat(cycle), {poco::load_cycle()}};
}

} // namespace bench
