// Finding plugins from their manifests, and loading them on first use or for another's sake.
#include <atomic>
#include <cstdlib>
#include <latch>
#include <thread>

#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/journal.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Catalogue : WithJournal {
    fs::path install(const std::string& name, const std::string& as = "") const {
        return directory.write("lib" + (as.empty() ? name : as) + ".so",
                               read_file(plugin_path(name)));
    }
    void scan(const std::vector<std::string>& names) const {
        for (const std::string& each : names) install(each);
        runtime.scan(directory.path());
    }

    TemporaryDirectory directory;
};

TEST_F(Catalogue, AnswersFromManifestsAndLoadsOnFirstUse) {
    scan({"base1", "heir", "tally1", "throwing_initialiser"});
    EXPECT_THAT(names_of(runtime.types("node.Isbase/1")), ElementsAre("node.base", "node.heir"));
    EXPECT_THAT(names_of(runtime.types<demo::Counter>()), ElementsAre("demo.Tally"));
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean node.heir?", runtime.type("node.hier"));
    const tenon::Type heir = runtime.type("node.heir");
    EXPECT_TRUE(heir == runtime.try_type("node.heir"));
    EXPECT_TRUE(heir.is("node.base") && !heir.is<demo::Counter>());
    EXPECT_THAT(names_of(runtime.type("node.base").children()), ElementsAre("node.heir"));
    EXPECT_EQ(runtime.plugin("base").version(), "1.2.0");
    EXPECT_FALSE(runtime.plugin("heir").is_loaded());
    EXPECT_EQ(mapped_copies(""), 0U);

    EXPECT_TRUE(heir.create().is("node.base"));
    EXPECT_THAT(journal.take(), ElementsAre("init heir 1", "init base 1.2.0"));
    EXPECT_TRUE(runtime.plugin("heir").unload().unmapped());
    EXPECT_TRUE(heir.is("node.Isheir/1"));
    EXPECT_TRUE(heir.create()) << "the next use loads it again";
    EXPECT_FALSE(runtime.plugin("tally").is_loaded());
}

TEST_F(Catalogue, RacingFirstUsesLoadOnce) {
    scan({"base1"});
    for (int round = 0; round < 20; ++round) {
        std::latch ready(3);
        const auto use = [&] {
            ready.arrive_and_wait();
            runtime.create("node.base");
        };
        static_cast<void>(std::array{std::jthread(use), std::jthread(use), std::jthread(use)});
        EXPECT_TRUE(runtime.plugin("base").unload().unmapped());
        ASSERT_EQ(journal.take().size(), 3U);
    }
}

TEST_F(Catalogue, ReportsAndSkipsWhatIsBroken) {
    const fs::path good = install("tally1", "a tally é");
    fs::create_symlink(good, directory.path() / "link.so");
    install("tally2");
    install("not_a_plugin");
    directory.write("cut.so", read_file(good).substr(0, 5000));
    directory.write(".hidden.so", "");
    directory.write("notes.txt", "");
    fs::create_symlink("nowhere", directory.path() / "dangling.so");
    EXPECT_THAT(names_of(runtime.scan(directory.path())), ElementsAre("tally"));
    EXPECT_THAT(errors.take(3),
                ElementsAre(HasSubstr("/cut.so: it is damaged"),
                            HasSubstr("/dangling.so: cannot open it"),
                            HasSubstr("/libtally2.so: liba tally é.so is plugin tally too")));
    EXPECT_EQ(runtime.plugin("tally").path(), good);
    EXPECT_FAILS(TN_NOT_FOUND, "cannot scan nowhere", runtime.scan("nowhere"));
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean tally?", runtime.plugin("taly"));
}

TEST_F(Catalogue, AnotherScanFollowsChangesAndTheFirstDirectoryWins) {
    scan({"base1", "tally1"});
    const TemporaryDirectory later;
    later.write("libtally.so", read_file(plugin_path("tally2")));
    runtime.scan(later.path());
    EXPECT_EQ(runtime.plugin("tally").version(), "1.0.0");

    install("tally2", "base1");
    EXPECT_FAILS(TN_MISMATCH, "it is now another plugin, tally", runtime.create("node.base"));
    fs::remove(directory.path() / "libtally1.so");
    runtime.scan(directory.path() / ".");
    EXPECT_THAT(names_of(runtime.plugins()), ElementsAre("tally"));
    EXPECT_FALSE(runtime.try_type("node.base"));
    EXPECT_EQ(runtime.create<demo::Counter>("demo.Tally")->describe(), "2.0.0 counts 0");
}

TEST_F(Catalogue, ALoadedTypeComesBeforeItsNamesakes) {
    scan({"tally1", "namesake"});
    EXPECT_FAILS(TN_AMBIGUOUS, "of plugin namesake and of plugin tally",
                 runtime.create("demo.Tally"));
    runtime.require("tally");
    EXPECT_EQ(runtime.type("demo.Tally").plugin(), "tally");
    EXPECT_EQ(runtime.plugin("namesake").create<demo::Counter>("demo.Tally")->describe(),
              "skewed counts 0");
}

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_F(Catalogue, SearchesThePathAndTheWorkingDirectoryOnlyIfNamed) {
    install("tally1");
    const fs::path before = fs::current_path();
    fs::current_path(directory.path());
    const auto finds_with = [](const std::string& path) {
        setenv("TENON_PLUGIN_PATH", path.c_str(), 1);
        const tenon::Runtime fresh;
        unsetenv("TENON_PLUGIN_PATH");
        return fresh.try_type("demo.Tally") && fresh.create("demo.Tally");
    };
    EXPECT_FALSE(finds_with(""));
    EXPECT_FALSE(finds_with("::"));
    EXPECT_TRUE(finds_with("."));
    fs::current_path(before);
    EXPECT_TRUE(finds_with("/no/such/directory::" + directory.path().string()));
}
// NOLINTEND(concurrency-mt-unsafe)

using Dependencies = Catalogue;

TEST_F(Dependencies, LoadFirstAndStayAsLongAsTheirDependentsCode) {
    scan({"base1", "middle"});
    const tenon::Plugin top = load("top");
    EXPECT_THAT(journal.take(), ElementsAre("init base 1.2.0", "init middle 1", "init top 1"));
    const tenon::Plugin base = runtime.plugin("base");
    EXPECT_FAILS(TN_WRONG_STATE, "only because plugin middle needs it", base.unload());
    runtime.require("base");
    EXPECT_EQ(base.unload().text(),
              "base stays loaded; version 1.2.0 is held by plugin middle, which needs it");

    auto object = runtime.create("node.top");
    top.unload();
    EXPECT_THAT(journal.take(), ElementsAre("stop top 1"));
    object.reset();
    EXPECT_THAT(journal.take(), ElementsAre("shutdown top 1", "stop middle 1", "shutdown middle 1",
                                            "stop base 1.2.0", "shutdown base 1.2.0"));
    EXPECT_EQ(mapped_copies(""), 0U);
}

TEST_F(Dependencies, StopAfterTheirDependentsWhenTheRuntimeGoes) {
    load("base1");
    load("middle");
    const auto object = runtime.create("node.middle");
    journal.take();
    runtime = {};
    EXPECT_THAT(journal.take(),
                ElementsAre("stop middle 1", "stop base 1.2.0", "shutdown base 1.2.0"));
}

TEST_F(Dependencies, ThatAreMissingOrCyclicLeaveNothingLoaded) {
    EXPECT_FAILS(TN_MISSING_DEPENDENCY, "it needs base >=1.2 <2: that is not loaded",
                 load("middle"));
    scan({"base2", "middle"});
    EXPECT_FAILS(TN_MISSING_DEPENDENCY, "/libbase2.so: it is version 2.0.0", load("top"));
    install("cyclic_base", "base2");
    EXPECT_FAILS(TN_CYCLIC_DEPENDENCY, "it needs top: that makes a cycle", load("top"));
    EXPECT_THAT(journal.take(), IsEmpty());

    install("base1", "base2");
    journal.fail_on("init middle 1");
    EXPECT_FAILS(TN_INIT_FAILED, "it needs middle: its init hook failed", load("top"));
    EXPECT_FALSE(runtime.plugin("base").is_loaded());
    EXPECT_EQ(mapped_copies(""), 0U);

    load("base2");
    EXPECT_FAILS(TN_MISSING_DEPENDENCY, "version 2.0.0 is loaded", load("middle"));
}

TEST_F(Dependencies, BoundWhatAReloadMayBring) {
    const tenon::Plugin base = load("base1");
    const tenon::Plugin middle = load("middle");
    const tenon::Plugin top = load("top");
    EXPECT_FAILS(TN_MISSING_DEPENDENCY, "it is version 2.0.0, and plugin middle needs >=1.2 <2",
                 base.reload(plugin_path("base2")));
    EXPECT_FAILS(TN_CYCLIC_DEPENDENCY, "a cycle, back to base",
                 base.reload(plugin_path("cyclic_base")));
    EXPECT_TRUE(base.reload().unmapped() && middle.reload().unmapped());
    top.unload();
    middle.unload();
    base.reload(plugin_path("base2"));
    EXPECT_EQ(base.version(), "2.0.0");
}

TEST_F(Dependencies, TwoInitHooksThatLoadEachOtherAreRefusedNotStuck) {
    scan({"base1", "heir"});
    std::latch both(2);
    std::atomic<int> refusals = 0;
    const auto need = [&](const char* other) {
        return [&, other] {
            both.arrive_and_wait();
            try {
                runtime.require(other);
            } catch (const tenon::Error& error) {
                refusals += error.code() == TN_WRONG_STATE ? 1 : 0;
            }
        };
    };
    journal.on("init base 1.2.0", need("heir"));
    journal.on("init heir 1", need("base"));
    std::thread other([&] { runtime.require("heir"); });
    runtime.require("base");
    other.join();
    EXPECT_EQ(refusals, 1);
}

TEST_F(Dependencies, RangesCompareVersionsByNumber) {
    const tenon::Plugin base = load("base1");
    for (const char* range :
         {"", ">=1.2", "=1.2", "== 1.2.0.0", " > 1.1.9, <1.10 ", "<=1.2+build", ">1.2.0-rc10"})
        EXPECT_NO_THROW(runtime.require("base", range)) << range;
    for (const char* range : {">1.2", "<1.2.0", "=1", ">=1 <1.2.0-rc1", ">=1.10"})
        EXPECT_FAILS(TN_MISSING_DEPENDENCY, "version 1.2.0 is loaded",
                     runtime.require("base", range))
            << range;
    for (const char* range :
         {"1.2", ">=", "^1", "=>1", ">=1.", ">=1.x", ">=1<2", ">99999999999999999999"})
        EXPECT_FAILS(TN_INVALID_ARGUMENT, "is not a range of versions",
                     runtime.require("base", range))
            << range;
}

TEST_F(Catalogue, AChainOfDependenciesHasALimit) {
    constexpr int first = 10;
    constexpr int last = first + 64;
    for (int i = first; i <= last; ++i) {
        std::string bytes = read_file(plugin_path(i == last ? "last_link" : "link"));
        for (const auto& [mark, number] : {std::pair("link@@", i), std::pair("link%%", i + 1)})
            for (std::size_t at = 0; (at = bytes.find(mark, at)) != std::string::npos;)
                bytes.replace(at + 4, 2, std::to_string(number));
        directory.write("lib" + std::to_string(i) + ".so", bytes);
    }
    runtime.scan(directory.path());
    EXPECT_FAILS(TN_LIMIT, "plugins need each other 64 deep at most", runtime.require("link10"));
    EXPECT_THAT(journal.take(), IsEmpty());
    runtime.require("link11");
    EXPECT_EQ(journal.take().size(), 64U);
}

} // namespace
} // namespace test
