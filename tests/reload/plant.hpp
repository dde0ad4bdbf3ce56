// A fixture with version 1 of three plugins loaded, whose types inherit from each other.
#pragma once

#include <array>

#include "support/files.hpp"
#include "support/journal.hpp"

namespace test {

struct Plant : WithJournal {
    static constexpr std::array<const char*, 3> names = {"device", "valve", "gauge"};
    static constexpr std::array<const char*, 3> types = {"plant.Device", "plant.Valve",
                                                         "plant.Gauge"};

    void TearDown() override {
        journal.forget_actions();
        runtime = {};
        for (const tenon::Plugin& each : plugins) EXPECT_TRUE(each.wait_unmapped(patience));
    }

    static std::string path_of(std::size_t level, int version) {
        return plugin_path(names.at(level) + std::to_string(version));
    }

    // A version of zero leaves that level's plugin out.
    tenon::ReloadReport reload(const std::array<int, 3>& versions) const {
        std::vector<tenon::Replacement> all;
        for (const std::size_t level : {2U, 0U, 1U})
            if (versions.at(level) != 0)
                all.emplace_back(plugins.at(level), path_of(level, versions.at(level)));
        return runtime.reload(all, {patience});
    }

    static std::array<int, 3> versions_of(const tenon::Ref<>& gauge) {
        return {gauge.call("device_version").as<int>(), gauge.call("valve_version").as<int>(),
                gauge.call("gauge_version").as<int>()};
    }

    // The plugins are loaded from copies, which a test may overwrite.
    std::filesystem::path build(std::size_t level, int version) const {
        std::filesystem::path path =
            directory.path() / (std::string("lib") + names.at(level) + ".so");
        std::filesystem::rename(directory.write("new", read_file(path_of(level, version))), path);
        return path;
    }

    TemporaryDirectory directory;
    std::array<tenon::Plugin, 3> plugins = {runtime.load(build(0, 1)), runtime.load(build(1, 1)),
                                            runtime.load(build(2, 1))};
};

} // namespace test
