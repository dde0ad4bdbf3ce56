// Loading and unloading plugins.
#include <memory>

#include "copies.hpp"
#include "peers/poco.hpp"
#include "peers/reflection.hpp"
#include "plugins/adder.hpp"
#include "rows.hpp"

namespace bench {

// Tenon also lists the directory, and registers each plugin and its type in a new runtime.
Row discover() {
    const std::string directory = std::filesystem::path(make_copies(RECORD).front()).parent_path();
    const auto scan = [directory](std::int64_t count) {
        const tenon::Runtime runtime;
        check(std::ssize(runtime.scan(directory)) == count && runtime.try_type("Record499"));
    };
    return {"discover", 0.5, scan, {qt_discover()}, copy_count};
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
    return {"reload_pause", 3.0, reload, {{"creating them", create}}, objects};
}

Row load_cycle() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    const auto cycle = [runtime] {
        const tenon::Plugin plugin = runtime->load(ONE_TYPE);
        keep(runtime->create<Adder>("Small").handle());
        check(plugin.unload().unmapped());
    };
    return {"load_cycle", 3.0, repeat(cycle), {poco::load_cycle()}};
}

} // namespace bench
