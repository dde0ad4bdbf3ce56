// How an isolated plugin gets the plugins that it needs. In plugins/plant.cpp, gauge needs valve,
// which needs device, and each one's type extends that of the plugin that it needs.
#include "remote/stations.hpp"

namespace test {
namespace {

struct IsolatedNeeds : WithQueues {
    // Replaces the file libdevice.so, as a linker does.
    std::string build_device(const std::string& from) const {
        const std::filesystem::path path = directory.path() / "libdevice.so";
        std::filesystem::rename(directory.write("next", read_file(plugin_path(from))), path);
        return path;
    }

    tenon::Plugin isolate(const std::string& name) const {
        return tenon::load_isolated(runtime, plugin_path(name));
    }

    int device_in_new_valve() const { return device_in(runtime.create("plant.Valve")); }
    static int device_in(const tenon::Ref<>& part) { return part.call("device_version").as<int>(); }

    void crash(const tenon::Plugin& plugin) {
        kill(tenon::process_id(plugin), SIGKILL);
        EXPECT_THAT(errors.take(), testing::HasSubstr("SIGKILL"));
    }

    TemporaryDirectory directory;
};

TEST_F(IsolatedNeeds, TheChildGetsTheLoadedCodeWhateverBecomesOfTheFile) {
    const std::string path = build_device("device1");
    runtime.load(path);
    build_device("device2");
    const tenon::Plugin valve = isolate("valve1");
    EXPECT_EQ(device_in_new_valve(), 1);
    crash(valve);
    EXPECT_EQ(device_in_new_valve(), 1);
    std::filesystem::remove(path);
    valve.reload();
    EXPECT_EQ(device_in_new_valve(), 1);
}

TEST_F(IsolatedNeeds, CodeThatOnlyTheChildHasLoadedStaysUntilTheHostLoadsOther) {
    build_device("device1");
    runtime.scan(directory.path());
    const tenon::Plugin valve = isolate("valve1");
    const std::string path = build_device("device2");
    crash(valve);
    EXPECT_EQ(device_in_new_valve(), 1);
    valve.reload();
    EXPECT_EQ(device_in_new_valve(), 1);

    runtime.load(path);
    crash(valve);
    EXPECT_EQ(device_in_new_valve(), 1);
    valve.reload();
    EXPECT_EQ(device_in_new_valve(), 2);
}

TEST_F(IsolatedNeeds, APluginThatIsLoadedInPlaceMustStillHaveItsFile) {
    runtime.load(build_device("device1"), {.in_place = true});
    const tenon::Plugin valve = isolate("valve1");
    build_device("device2");
    crash(valve);
    EXPECT_FAILS(TN_MISMATCH, "the host has loaded it in place", valve.reload());
    EXPECT_EQ(device_in_new_valve(), 1);
}

TEST_F(IsolatedNeeds, AJointReloadGivesTheChildTheNewCode) {
    const tenon::Plugin device = runtime.load(plugin_path("device1"));
    const tenon::Plugin valve = isolate("valve1");
    const tenon::Ref<> part = runtime.create("plant.Valve");
    runtime.reload({{device, plugin_path("device2")}, {valve, plugin_path("valve2")}});
    EXPECT_EQ(device_in(part), 2);
    EXPECT_EQ(part.call("valve_version").as<int>(), 2);
    crash(valve);
    EXPECT_EQ(device_in_new_valve(), 2);
}

TEST_F(IsolatedNeeds, ReloadingANeededPluginMovesItsIsolatedUsers) {
    const tenon::Plugin device = runtime.load(plugin_path("device1"));
    const std::filesystem::path path =
        directory.write("libvalve.so", read_file(plugin_path("valve1")));
    tenon::load_isolated(runtime, path);
    std::filesystem::remove(path);
    const tenon::Plugin station = isolate("station1");
    const int bystander = tenon::process_id(station);
    const tenon::Ref<> part = runtime.create("plant.Valve");
    part.call("feed_device");

    EXPECT_THAT(device.reload(plugin_path("device2")).text(),
                testing::HasSubstr("moves valve to a new process"));
    EXPECT_EQ(device_in(part), 2);
    EXPECT_EQ(part.get<int>("device_count"), 1);
    EXPECT_EQ(tenon::process_id(station), bystander);
}

TEST_F(IsolatedNeeds, TheNeededPluginMayBeIsolatedToo) {
    const tenon::Plugin device = isolate("device1");
    isolate("valve1");
    const tenon::Ref<> part = runtime.create("plant.Valve");
    device.reload(plugin_path("device2"));
    EXPECT_EQ(device_in(part), 2);
}

TEST_F(IsolatedNeeds, TheNeededPluginMayHaveAnInitHookAndNeedsOfItsOwn) {
    const tenon::Plugin device = runtime.load(plugin_path("device1"));
    const tenon::Plugin valve = runtime.load(plugin_path("valve1"));
    isolate("gauge1");
    const tenon::Ref<> part = runtime.create("plant.Gauge");
    valve.reload(plugin_path("valve2"));
    EXPECT_EQ(part.call("valve_version").as<int>(), 2);
    device.reload(plugin_path("device2"));
    EXPECT_EQ(device_in(part), 2);
}

TEST_F(IsolatedNeeds, AReloadOutOfTheUsersRangeIsRefused) {
    const tenon::Plugin base = runtime.load(plugin_path("base1"));
    const tenon::Plugin middle = isolate("middle");
    const int process = tenon::process_id(middle);
    EXPECT_FAILS(TN_MISSING_DEPENDENCY, "the process of plugin middle runs base too",
                 base.reload(plugin_path("base2")));
    EXPECT_EQ(base.version(), "1.2.0");
    EXPECT_EQ(tenon::process_id(middle), process);
}

TEST_F(IsolatedNeeds, AnInterfaceThatTheChildHoldsChangesOnlyInAJointReload) {
    const tenon::Plugin device = runtime.load(plugin_path("device1"));
    const tenon::Plugin plugin = isolate("serial_reader1");
    const tenon::Ref<> reader = runtime.create("plant.Reader");
    reader.call("hold", runtime.create("plant.Device"));
    const std::string before = reader.call("read").as<std::string>();
    EXPECT_FAILS(TN_MISMATCH, "plant.Serial/1", device.reload(plugin_path("device2")));
    EXPECT_EQ(reader.call("read").as<std::string>(), before);
    runtime.reload({{device, plugin_path("device2")}, {plugin, plugin_path("serial_reader2")}});
    EXPECT_THAT(reader.call("read").as<std::string>(), testing::HasSubstr("seven"));
}

TEST_F(IsolatedNeeds, TheReportNamesAProcessThatStaysOnTheOldCode) {
    const tenon::Plugin device = runtime.load(plugin_path("device1"));
    const tenon::Plugin valve = isolate("valve1");
    const tenon::Ref<> part = runtime.create("plant.Valve");
    valve.unload();
    EXPECT_THAT(device.reload(plugin_path("device2")).text(),
                testing::HasSubstr("a process of plugin valve still runs version 1 of device"));
    EXPECT_EQ(device_in(part), 1);
}

// The host's private copy of this plugin is edited, because its run path has $ORIGIN.
TEST_F(IsolatedNeeds, ANeededPluginFindsItsBundledLibraries) {
    runtime.load(plugin_path("with_neighbour1"));
    EXPECT_NE(tenon::process_id(isolate("needs_neighbour")), 0);
}

} // namespace
} // namespace test
