// The ways in which a library can outlast, or be confused with, the code that replaces it.
#include <csignal>
#include <future>
#include <locale>

#include <dlfcn.h>

#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/journal.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Hazards : WithJournal {
    static void expect_kept(const tenon::Plugin& plugin, const std::string& reason) {
        const tenon::UnloadReport report = plugin.unload();
        EXPECT_FALSE(report.unmapped());
        EXPECT_THAT(report.text(), HasSubstr(reason));
        EXPECT_THAT(report.text(),
                    HasSubstr("if its shutdown hook undoes that, say TENON_CLEANS_UP"));
    }

    // As a build tool does.
    fs::path put(const std::string& name, const std::string& from) const {
        fs::create_directories((directory.path() / name).parent_path());
        fs::rename(directory.write("new", read_file(from)), directory.path() / name);
        return directory.path() / name;
    }

    TemporaryDirectory directory;
};

TEST_F(Hazards, AThreadOfItsOwnKeepsItMapped) {
    for (const char* name : {"own_thread", "std_thread"}) {
        std::promise<void> unloaded;
        journal.on("waiting", [ready = unloaded.get_future().share()] { ready.wait(); });
        expect_kept(load(name), "may start a thread of its own");
        unloaded.set_value();
        journal.await("called");
    }
}

TEST_F(Hazards, AKeyDestructorKeepsItMapped) {
    std::thread([&] {
        expect_kept(load("key_destructor"), "may give threads a destructor");
    }).join();
    journal.await("called");
}

TEST_F(Hazards, ASignalHandlerKeepsItMappedUnlessItCleansUp) {
    expect_kept(load("signal_handler"), "may install a signal handler");
    std::raise(SIGUSR2);
    journal.await("called");
    load("tidy_handler").unload();
    EXPECT_EQ(mapped_copies("tidy_handler"), 0U);
    std::raise(SIGUSR2);
}

TEST_F(Hazards, AGlobalLocaleKeepsItMapped) {
    expect_kept(load("global_locale"), "may set the global locale");
    EXPECT_EQ(std::use_facet<std::numpunct<char>>(std::locale()).decimal_point(), ',');
    std::locale::global(std::locale::classic());
}

TEST_F(Hazards, AHostMayAskThatAPluginStayMapped) {
    const tenon::Plugin plugin = runtime.load(plugin_path("tally1"), {.stay_mapped = true});
    plugin.reload(plugin_path("tally2"));
    const tenon::UnloadReport report = plugin.unload();
    ASSERT_EQ(report.holders().size(), 1U);
    EXPECT_EQ(report.holders()[0].count, 2U);
    EXPECT_EQ(report.holders()[0].what, "the host has asked to keep it mapped");
    EXPECT_EQ(mapped_copies("tally"), 2U);
}

TEST_F(Hazards, AThreadLocalIsReportedAndAReloadStillRunsNewCode) {
    const tenon::Plugin plugin = load("thread_local");
    std::thread([&] {
        runtime.create("test.Thing");
        EXPECT_EQ(runtime.create("test.Thing").get<std::string>("seen"), "usedused");
        EXPECT_THAT(plugin.reload().text(), HasSubstr("thread_local with a destructor"));
        EXPECT_EQ(runtime.create("test.Thing").get<std::string>("seen"), "used");
    }).join();
    EXPECT_TRUE(plugin.unload().unmapped());
}

TEST_F(Hazards, AUniqueSymbolIsNamedAndTheNextGenerationHasItsOwn) {
    const tenon::Plugin plugin = load("unique_symbol");
    EXPECT_EQ(runtime.create("test.Thing").get<int>("number"), 1);
    EXPECT_THAT(plugin.reload().text(), HasSubstr("build it with tenon_add_plugin"));
    EXPECT_EQ(runtime.create("test.Thing").get<int>("number"), 1);
}

TEST_F(Hazards, APluginThatIsBuiltAsAnyLibraryStillReloads) {
    const tenon::Plugin plugin = load("plain_tally");
    const auto counter = runtime.create<demo::Counter>("demo.Tally", {{"count", 3}});
    plugin.reload(plugin_path("tally2"));
    EXPECT_EQ(counter->describe(), "2.0.0 counts 3");
    plugin.reload(plugin_path("plain_tally"));
    EXPECT_EQ(counter->describe(), "plain counts 3");
}

TEST_F(Hazards, AStaticInitialiserMayWaitForAThreadThatUsesTheRuntime) {
    const tenon::Plugin tally = load("tally1");
    put("libbase.so", plugin_path("base1"));
    journal.on("initialise", [&] {
        std::thread([&] {
            EXPECT_EQ(tally.create<demo::Counter>("demo.Tally")->add(1), 1);
            EXPECT_EQ(runtime.scan(directory.path()).size(), 1U);
            EXPECT_EQ(runtime.plugins().size(), 2U);
        }).join();
    });
    load("waiting_initialiser");
    journal.await("initialise");
}

TEST_F(Hazards, ALibraryAtOriginIsFoundAndARebuiltOneNeedsAnUnload) {
    const fs::path path = put("a dir/libwith.so", plugin_path("with_neighbour1"));
    // The dynamic linker never looks again into a directory that it has found missing.
    fs::create_directory(path.parent_path() / "neighbour1");
    EXPECT_FAILS(TN_LINK_FAILED, "libneighbour.so: cannot open", runtime.load(path));
    const std::string first = PLUGIN_DIRECTORY "/neighbour1/libneighbour.so";
    put("a dir/neighbour1/libneighbour.so",
        directory.write("cut", read_file(first).substr(0, 5000)));
    EXPECT_FAILS(TN_BAD_FILE, "libneighbour.so: it is damaged", runtime.load(path));

    put("a dir/neighbour1/libneighbour.so", first);
    const tenon::Plugin plugin = runtime.load(path);
    const auto version = [&] { return runtime.create("test.Thing").call("version").as<int>(); };
    EXPECT_EQ(version(), 11);
    plugin.reload();
    put("a dir/neighbour1/libneighbour.so", PLUGIN_DIRECTORY "/neighbour2/libneighbour.so");
    put("a dir/libwith.so", plugin_path("with_neighbour2"));
    EXPECT_FAILS(TN_MISMATCH, "libneighbour.so: it has been rebuilt", plugin.reload());
    EXPECT_EQ(version(), 11);
    plugin.unload();
    runtime.load(path);
    EXPECT_EQ(version(), 22);
}

TEST_F(Hazards, LibrariesAtOriginMayNeedEachOther) {
    EXPECT_EQ(load("with_lodger").create("test.Thing").call("version").as<int>(), 31);
}

TEST_F(Hazards, InPlaceMapsTheFileItselfAndTheSamePathGivesNewCode) {
    const fs::path path = put("libplaced.so", plugin_path("tally1"));
    const tenon::Plugin plugin = runtime.load(path, {.in_place = true});
    const auto counter = runtime.create<demo::Counter>("demo.Tally");
    EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr(path.string()));
    EXPECT_TRUE(tenon::Runtime().load(path, {.in_place = true})) << "as a copy";
    put("libplaced.so", plugin_path("tally2"));
    EXPECT_TRUE(plugin.reload().unmapped());
    EXPECT_EQ(counter->describe(), "2.0.0 counts 0");
    EXPECT_EQ(mapped_copies("placed"), 0U);
}

TEST_F(Hazards, InPlaceRefusesAFileThatTheProgramHasOpen) {
    const fs::path path = put("libplaced.so", plugin_path("tally1"));
    const tenon::Library library(path);
    EXPECT_FAILS(TN_LINK_FAILED, "the program has that file open",
                 runtime.load(path, {.in_place = true}));
    EXPECT_EQ(load("tally2").create<demo::Counter>("demo.Tally")->describe(), "2.0.0 counts 0");
}

} // namespace
} // namespace test
