#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/workers.hpp"

namespace test {
namespace {

using demo::Counter;

struct Load : WithWorkers {
    TemporaryDirectory directory;
    const std::filesystem::path path =
        directory.write("libcopy.so", read_file(plugin_path("tally1")));
};

TEST_F(Load, ReadsTheManifest) {
    const tenon::Plugin tally = runtime.load(path);
    EXPECT_EQ(tally.name(), "tally");
    EXPECT_EQ(tally.version(), "1.0.0");
}

TEST_F(Load, ACopyOfAManifestOutlivesTheOriginal) {
    auto original = std::make_unique<tenon::Manifest>(path);
    const tenon::Manifest copy = *original;
    original.reset();
    EXPECT_EQ(copy.name(), "tally");
}

TEST_F(Load, OverwritingOrRemovingTheFileChangesNothing) {
    runtime.load(path);
    const auto counter = runtime.create<Counter>("demo.Tally");
    for (const std::string& bytes :
         {read_file(plugin_path("tally2")), std::string(100, 'x'), std::string()}) {
        directory.write("libcopy.so", bytes);
        EXPECT_EQ(counter->describe(), "1.0.0 counts 0");
    }
    std::filesystem::remove(path);
    EXPECT_EQ(runtime.create<Counter>("demo.Tally")->describe(), "1.0.0 counts 0");
}

TEST_F(Load, OneFileUnderAnySpellingOnlyCounts) {
    std::filesystem::create_symlink(path, directory.path() / "link");
    const tenon::Plugin tally = runtime.load(path);
    runtime.load(directory.path() / "." / "link");
    EXPECT_EQ(mapped_copies("copy"), 1U);
    EXPECT_EQ(tally.unload().text(), "tally stays loaded; version 1.0.0 is held by 1 load");
    EXPECT_TRUE(runtime.create("demo.Tally"));
    EXPECT_TRUE(tally.unload().unmapped());
    EXPECT_FAILS(TN_WRONG_STATE, "cannot unload tally: it is not loaded", tally.unload());
}

TEST_F(Load, AnotherFileUnderALoadedNamePointsToReload) {
    runtime.load(path);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "reload the plugin", runtime.load(plugin_path("tally2")));
}

TEST_F(Load, ReloadWithoutAPathFindsTheRebuiltFileFromAnyDirectory) {
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(directory.path());
    const tenon::Plugin tally = runtime.load("libcopy.so");
    std::filesystem::current_path(before);
    const auto counter = runtime.create<Counter>("demo.Tally", {{"count", 4}});
    directory.write("libcopy.so", read_file(plugin_path("tally2")));
    tally.reload();
    EXPECT_EQ(counter->describe(), "2.0.0 counts 4");
}

TEST_F(Load, LoadingAgainRunsNewCodeBesideTheOld) {
    const tenon::Plugin tally = runtime.load(path);
    const tenon::Type type = runtime.type("demo.Tally");
    const auto old = type.create<Counter>();
    tally.unload();
    runtime.load(plugin_path("tally2"));
    EXPECT_EQ(type.create<Counter>()->describe(), "2.0.0 counts 0");
    EXPECT_EQ(old->describe(), "1.0.0 counts 0");
}

TEST_F(Load, TwoPluginsMayShareATypeName) {
    const tenon::Plugin tally = runtime.load(path);
    const tenon::Plugin namesake = runtime.load(plugin_path("namesake"));
    EXPECT_EQ(tally.create<Counter>("demo.Tally")->describe(), "1.0.0 counts 0");
    EXPECT_EQ(namesake.create<Counter>("demo.Tally")->describe(), "skewed counts 0");
    EXPECT_FAILS(TN_AMBIGUOUS, "of plugin tally and of plugin namesake",
                 runtime.create("demo.Tally"));
    EXPECT_FAILS(TN_NOT_FOUND, "plugin tally has no type test.Mover", tally.create("test.Mover"));
    tally.unload();
    EXPECT_EQ(runtime.create<Counter>("demo.Tally")->describe(), "skewed counts 0");
}

TEST_F(Load, TwoRuntimesShareNothing) {
    const tenon::Runtime other;
    EXPECT_FAILS(TN_NOT_FOUND, "there is no type test.Mover", other.create("test.Mover"));
    runtime.load(plugin_path("with_statics"));
    other.load(plugin_path("with_statics"));
    EXPECT_EQ(runtime.create("test.Thing").get<int>("number"), 1);
    EXPECT_EQ(other.create("test.Thing").get<int>("number"), 1);
}

TEST_F(Load, StaticInitialisersMayUseTheRuntime) {
    Bumper kept;
    on("initialise", [&](const Bumper& function) {
        kept = function;
        EXPECT_FAILS(TN_WRONG_STATE, "already loading",
                     runtime.load(plugin_path("eager_initialiser")));
    });
    const tenon::Plugin eager = runtime.load(plugin_path("eager_initialiser"));
    EXPECT_EQ(eager.unload().text(), "unloaded eager_initialiser; version 1 is held by 1 function");
    EXPECT_EQ(kept(), 7);
    kept = nullptr;
    EXPECT_EQ(mapped_copies("eager_initialiser"), 0U);
}

} // namespace
} // namespace test
