// Tests the code cache: chaining and removing blocks, and reloading the plugins that blocks call.
#include <atomic>
#include <future>
#include <thread>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenon/foreign.hpp>
#include <tenon/thunk.h>

#include "support/engines.hpp"
#include "support/files.hpp"

namespace test {
namespace {

void call_back(const std::function<void()>& action) { action(); }

// Forks, runs `in_parent`, and only then runs `in_child` in the child, which must return true.
void fork_and_run(const std::function<void()>& in_parent, const std::function<bool()>& in_child) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    close(ends[child == 0 ? 1 : 0]);
    if (char byte = 0; child == 0) _exit(read(ends[0], &byte, 1) == 0 && in_child() ? 0 : 1);
    in_parent();
    close(ends[1]);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

struct Caches : OnEachEngine {
    Caches() { runtime.add_helper(tenon::helper<&call_back>("call_back")); }

    // Compiles a block that calls `action` if there is one, appends `digit` to the decimal number
    // in `count`, and chains to `next`.
    void compile_step(std::uint64_t key, int digit, jit::Operand<jit::I64> next,
                      const std::function<void()>* action = nullptr) const {
        const jit::Ir ir(cache);
        if (action) ir.call<&call_back>(action);
        ir.mul(count, count, 10);
        ir.add(count, count, digit);
        ir.chain(next);
        cache.compile(key, ir);
    }

    // Runs from `key`. Returns the digits that the blocks appended, and the missing key that ended
    // the run.
    std::string steps_from(std::uint64_t key, std::uint64_t indirect = 0) const {
        std::uint64_t env[] = {0, indirect};
        const tn_exit exit = cache.run(key, env);
        EXPECT_EQ(exit.reason, TN_EXIT_MISSING);
        return std::to_string(env[0]) + ", " + std::to_string(exit.value);
    }

    void write_report(const jit::Ir& ir) const {
        ir.call(runtime.helper("maths.report"), count, count);
        ir.exit(count);
    }

    void compile_report(std::uint64_t key) const {
        const jit::Ir ir(cache);
        write_report(ir);
        cache.compile(key, ir);
    }

    tn_exit run(std::uint64_t key) const {
        std::uint64_t env[] = {100, 0};
        return cache.run(key, env);
    }

    jit::CodeCache cache{runtime, GetParam().options(16)};
    jit::I64 count = cache.add_global<jit::I64>("count", 0, jit::Use::Hot);
    jit::I64 target = cache.add_global<jit::I64>("target", 8);
};
ON_EACH_ENGINE(Caches);

TEST_P(Caches, BlocksChainUntilOneIsMissing) {
    EXPECT_EQ(steps_from(1), "0, 1");
    compile_step(1, 1, 2);
    EXPECT_EQ(steps_from(1), "1, 2");
    compile_step(2, 2, target);
    compile_step(UINT64_MAX, 3, 9);
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(steps_from(1, UINT64_MAX), "123, 9");
        EXPECT_EQ(steps_from(1, 0), "12, 0");
    }
    EXPECT_EQ(cache.size(), 3);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the environment is null", cache.run(1));
}

TEST_P(Caches, ABlockThatIsRemovedOrReplacedIsUnlinked) {
    compile_step(1, 1, 2);
    compile_step(2, 2, target);
    compile_step(3, 3, 9);
    EXPECT_EQ(steps_from(1, 3), "123, 9");
    compile_step(2, 5, target);
    compile_step(3, 6, 9);
    EXPECT_EQ(steps_from(1, 3), "156, 9");
    cache.remove(3);
    EXPECT_EQ(steps_from(1, 3), "15, 3");
    cache.remove(2);
    cache.remove(2);
    EXPECT_EQ(steps_from(1, 3), "1, 2");
    cache.clear();
    EXPECT_EQ(steps_from(1), "0, 1");
    EXPECT_EQ(cache.size(), 0);
}

TEST_P(Caches, BothProcessesCompileAfterAFork) {
    // The second round reuses the empty region that the first has left.
    for (const std::uint64_t blocks : {3000U, 3000U, 1U}) {
        const auto compile_all = [&](int digit) {
            for (std::uint64_t key = 0; key < blocks; ++key) compile_step(key, digit, 9999);
        };
        const auto all_give = [&](const char* steps) {
            std::uint64_t key = 0;
            while (key < blocks && steps_from(key) == steps) ++key;
            return key == blocks;
        };
        fork_and_run([&] { compile_all(1); }, [&] { return compile_all(2), all_give("2, 9999"); });
        EXPECT_TRUE(all_give("1, 9999"));
        cache.clear();
    }
}

TEST_P(Caches, LinksChangeInOneProcessOnlyAfterAFork) {
    compile_step(1, 1, 2);
    compile_step(2, 2, 9);
    fork_and_run([&] { EXPECT_EQ(steps_from(1), "12, 9"); },
                 [&] { return cache.remove(2), steps_from(1) == "1, 2"; });
    fork_and_run([] {}, [&] { return cache.remove(2), compile_step(3, 3, 9), true; });
    EXPECT_EQ(steps_from(1), "12, 9");
}

TEST_P(Caches, AChangeIsRefusedIfTheCodeCannotBeCopiedAfterAFork) {
    if (GetParam().interpreted || !TENON_HAS_NATIVE_CODE) return;
    compile_step(1, 1, 2);
    compile_step(2, 2, 9);
    fork_and_run([] {},
                 [&] {
                     const rlimit no_files{};
                     return setrlimit(RLIMIT_NOFILE, &no_files) == 0 &&
                            tn_code_cache_remove(cache.handle(), 2, nullptr) != TN_OK &&
                            steps_from(1) == "12, 9";
                 });
}

TEST(Thunks, BothProcessesMakeThemAfterAFork) {
    const auto with_thunk = [](auto function, const char* signature) {
        return tenon::Foreign(+function, signature, tn_jit_thunk);
    };
    with_thunk([] {}, "void()");
    tenon::Foreign sum;
    fork_and_run(
        [&] {
            sum = with_thunk([](std::int8_t a, float b, double c) { return a + double{b} + c; },
                             "f64(i8,f32,f64)");
        },
        [&] {
            return with_thunk([](float, std::int16_t b, float) { return b; },
                              "i16(f32,i16,f32)")(1.0, 2, 3.0)
                       .as<int>() == 2;
        });
    EXPECT_EQ(sum(1, 2.0, 3.0).as<double>(), 6);
}

TEST_P(Caches, AHelperMayChangeRunOrFreeTheCacheThatCalledIt) {
    std::function<void()> action = [] {};
    compile_step(1, 1, 2, &action);
    compile_step(2, 2, 9);
    EXPECT_EQ(steps_from(1), "12, 9");
    action = [&] {
        cache.clear();
        compile_step(2, 7, 8);
        EXPECT_EQ(steps_from(2), "7, 8");
    };
    EXPECT_EQ(steps_from(1), "17, 8");

    compile_step(1, 1, 2, &action);
    action = [&] { cache = jit::CodeCache(runtime); };
    EXPECT_EQ(steps_from(1), "17, 8");
}

TEST_P(Caches, ThreadsRunWhileAnotherReplacesBlocks) {
    compile_step(1, 1, 2);
    compile_step(2, 2, target);
    compile_step(3, 3, 9);
    std::atomic<bool> is_done = false;
    const auto keep_running = [&] {
        for (bool is_last = false; !is_last;) {
            is_last = is_done;
            ASSERT_THAT(steps_from(1, 3), testing::AnyOf("123, 9", "153, 9"));
        }
    };
    const std::jthread runners[] = {std::jthread(keep_running), std::jthread(keep_running)};
    for (int round = 0; round < 300; ++round) {
        compile_step(2, round % 2 ? 2 : 5, target);
        compile_step(3, 3, 9);
    }
    is_done = true;
}

TEST_P(Caches, AreStaleAfterAReloadUntilTheyCompileAgain) {
    const tenon::Plugin plugin = load("maths1");
    const jit::Ir ir(cache);
    write_report(ir);
    cache.compile(1, ir);
    compile_step(2, 2, 9);
    EXPECT_EQ(value_of(run(1)), 101);

    EXPECT_THAT(plugin.reload(plugin_path("maths2")).text(),
                testing::HasSubstr("1 is held by code that calls the helper maths.report"));
    journal.take();
    for (const std::uint64_t key : {1U, 2U, 3U}) {
        std::uint64_t env[] = {100, 0};
        const tn_exit exit = cache.run(key, env);
        EXPECT_EQ(exit.reason, TN_EXIT_STALE);
        EXPECT_EQ(exit.value, key);
        EXPECT_EQ(env[0], 100);
    }
    EXPECT_THAT(journal.take(), testing::IsEmpty());
    EXPECT_EQ(mapped_copies("maths1"), 1);

    cache.compile(1, ir);
    EXPECT_EQ(mapped_copies("maths1"), 0);
    EXPECT_EQ(value_of(run(1)), 102);
    EXPECT_EQ(run(2).reason, TN_EXIT_MISSING);
}

TEST_P(Caches, RefuseABlockWrittenForAnotherSignature) {
    const tenon::Plugin plugin = load("maths1");
    const jit::Ir ir(cache);
    ir.call(runtime.helper("maths.version"), ir.temp<jit::I32>());
    ir.exit();
    EXPECT_TRUE(plugin.reload(plugin_path("maths3")).unmapped());
    EXPECT_FAILS(TN_MISMATCH, "operation 1 (call): the helper maths.version was i32()",
                 cache.compile(1, ir));
}

TEST_P(Caches, KeepAnUnloadedPluginUntilItsLastCallerIsReleased) {
    const tenon::Plugin plugin = load("maths1");
    compile_report(1);
    compile_report(2);
    compile_step(3, 3, 9);
    const tenon::UnloadReport report = plugin.unload();
    ASSERT_EQ(report.holders().size(), 1);
    EXPECT_EQ(report.holders()[0].kind, TN_HOLDER_HELPER);
    cache.remove(1);
    EXPECT_EQ(value_of(run(2)), 101);
    EXPECT_EQ(mapped_copies("maths1"), 1);
    cache.remove(2);
    EXPECT_EQ(mapped_copies("maths1"), 0);

    load("maths1");
    compile_report(1);
    runtime = {};
    EXPECT_EQ(value_of(run(1)), 101);
    cache = jit::CodeCache(runtime);
    EXPECT_EQ(mapped_copies("maths1"), 0);
}

TEST_P(Caches, AReloadWaitsForRunningCodeAndAnUnloadDoesNot) {
    const tenon::Plugin plugin = load("maths1");
    compile_report(1);
    Mailbox<bool> go_on;
    journal.on("report", [&] { go_on.take(); });
    auto running = std::async(std::launch::async, [&] { return value_of(run(1)); });
    journal.await("report");
    EXPECT_FAILS(TN_TIMED_OUT, "has been in a function of the plugin",
                 plugin.reload(plugin_path("maths2"), {.timeout = 10ms}));
    EXPECT_FALSE(plugin.unload().unmapped());
    cache.clear();
    EXPECT_EQ(mapped_copies("maths1"), 1);
    go_on.post(true);
    EXPECT_EQ(running.get(), 101);
    EXPECT_TRUE(plugin.wait_unmapped(patience));
}

TEST_P(Caches, ARunEntersThePluginOfABlockThatWasCompiledMeanwhile) {
    const tenon::Plugin plugin = load("maths1");
    std::function<void()> action = [] {};
    compile_step(1, 1, 2, &action);
    compile_step(2, 2, 3);
    EXPECT_EQ(steps_from(1), "12, 3");
    action = [&] {
        compile_report(3);
        // This inner run must not link block 2 to block 3, because the outer run has not entered
        // the plugin that block 3 calls.
        EXPECT_EQ(value_of(run(2)), 1003);
        journal.on("report", [&] { plugin.reload(); });
    };
    EXPECT_FAILS(TN_FAILED, "inside the plugin", run(1));
}

TEST_P(Caches, AThreadThatAHostsHelperStartsIsTheHosts) {
    const tenon::Plugin plugin = load("maths1");
    Mailbox<bool> go_on;
    Mailbox<bool> was_asked_to_stop;
    tenon::Thread thread;
    const std::function<void()> action = [&] {
        thread = tenon::Thread([&] {
            go_on.take();
            was_asked_to_stop.post(tenon::Thread::stop_requested());
        });
    };
    compile_step(1, 1, 9, &action);
    compile_report(2);
    run(1);
    cache.clear();
    EXPECT_TRUE(plugin.unload().unmapped());
    go_on.post(true);
    EXPECT_FALSE(was_asked_to_stop.take());
}

TEST_P(Caches, CodeKeepsRunningThroughManyReloads) {
    const tenon::Plugin plugin = load("maths1");
    Mailbox<std::uint64_t> changes;
    std::jthread runner([&](const std::stop_token& stop) {
        for (std::uint64_t last = 0; !stop.stop_requested();) {
            const tn_exit exit = run(1);
            if (exit.reason != TN_EXIT_DONE)
                compile_report(1);
            else if (std::exchange(last, exit.value) != exit.value)
                changes.post(exit.value);
        }
    });
    for (unsigned round = 0; round < 20; ++round) {
        ASSERT_EQ(changes.take(), 101 + round % 2);
        plugin.reload(plugin_path(round % 2 ? "maths1" : "maths2"));
    }
    runner = {};
    cache.clear();
    EXPECT_TRUE(plugin.unload().unmapped());
}

TEST_F(WithJournal, APluginsOwnCodeCallsItsOwnHelpersWhateverReplacesIt) {
    const tenon::Plugin plugin = load("compiler1");
    auto moving = runtime.create("compiler.Moving");
    auto staying = runtime.create("compiler.Staying");
    EXPECT_EQ(moving.call("run", 4).as<int>(), 40);
    EXPECT_EQ(staying.call("run", 4).as<int>(), 40);
    plugin.reload(plugin_path("compiler2"));
    EXPECT_EQ(moving.call("run", 4).as<int>(), 80);
    EXPECT_EQ(staying.call("run", 4).as<int>(), 40);
    EXPECT_FAILS(TN_FAILED, "the number is negative", moving.call("run", -1));
    staying = {};
    EXPECT_EQ(mapped_copies("compiler1"), 0);
    moving = {};
    EXPECT_TRUE(plugin.unload().unmapped());
}

TEST(CodeMemory, IsNeverWritableAndExecutableAndIsReused) {
    if (!TENON_HAS_NATIVE_CODE) GTEST_SKIP();
    const auto count_maps = [](const char* rights) {
        const std::string maps = read_file("/proc/self/maps");
        std::size_t count = 0;
        for (auto at = maps.find(rights); at != std::string::npos; at = maps.find(rights, at + 1))
            ++count;
        return count;
    };
    const std::size_t before = count_maps(" r-xs ");
    const tenon::Runtime runtime;
    const jit::CodeCache cache(runtime);
    const jit::Ir ir(cache);
    for (std::uint64_t round = 0; round < 5000; ++round) {
        ir.clear();
        ir.exit(round);
        cache.compile(round % 7, ir);
        ASSERT_EQ(value_of(cache.run(round % 7)), round);
    }
    EXPECT_EQ(count_maps(" r-xs "), before + 1);
    EXPECT_EQ(count_maps(" rwx"), 0);
}

} // namespace
} // namespace test
