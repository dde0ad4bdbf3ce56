// Calls, single reloads, joint reloads and injected failures, all at once. A level of an object
// aborts if it is used while its file is closed. TENON_SOAK_RELOADS makes the test longer, and
// --gtest_random_seed different.
#include <atomic>
#include <random>
#include <thread>

#include "reload/plant.hpp"

namespace test {
namespace {

// An object, and the calls on each of its levels that have been accepted.
struct Fed {
    tenon::Ref<> object;
    std::size_t levels = 0;
    std::array<std::atomic<int>, 3> accepted{};
};

class PlantSoak : public Plant {
public:
    void feed(std::mt19937& random) {
        Fed& fed = objects.at(random() % objects.size());
        const std::size_t level = random() % fed.levels;
        const std::string method = std::string("feed_") + names.at(level);
        switch (random() % 4) {
        case 0: fed.object.call_async(method).get(); break;
        case 1: {
            const tenon::Queue& queue = queues.at(random() % queues.size());
            fed.object.call(method + "_later", queue);
            queue.sync([] {});
            break;
        }
        default: fed.object.call(method);
        }
        ++fed.accepted.at(level);
    }

    // One reload in three is made to fail, in a hook that it is certain to run.
    void change(std::mt19937& random) {
        std::array<int, 3> versions{};
        const std::size_t chosen = random() % 3;
        for (std::size_t level = 0; level < 3; ++level)
            if (level == chosen || random() % 3 == 0) versions.at(level) = 3 - current.at(level);
        if (random() % 3 == 0) {
            constexpr std::array hooks = {"stop ", "save ", "construct ", "restore ", "start "};
            const std::size_t hook = random() % hooks.size();
            const int version = hook < 2 ? current.at(chosen) : versions.at(chosen);
            journal.fail_on(hooks.at(hook) + std::string(names.at(chosen)) + ' ' +
                                std::to_string(version),
                            static_cast<int>(random() % 3));
            EXPECT_FAILS(TN_FAILED, std::string("no ") + hooks.at(hook), reload(versions));
            journal.forget_actions();
            ++failures;
        } else {
            EXPECT_EQ(
                reload(versions).moved(),
                9 - 3 * static_cast<std::size_t>(
                            std::ranges::find_if(versions, [](int each) { return each != 0; }) -
                            versions.begin()));
            for (std::size_t level = 0; level < 3; ++level)
                if (versions.at(level) != 0) current.at(level) = versions.at(level);
        }
        journal.take();
        EXPECT_EQ(versions_of(objects.back().object), current);
    }

    std::array<tenon::Queue, 2> queues = {runtime.queue(), runtime.queue()};
    std::array<Fed, 9> objects;
    std::array<int, 3> current = {1, 1, 1};
    int failures = 0;
};

TEST_F(PlantSoak, LosesNoAcceptedCall) {
    for (std::size_t i = 0; i < objects.size(); ++i) {
        objects.at(i).levels = i / 3 + 1;
        objects.at(i).object = runtime.create(types.at(i / 3));
        if (i % 3 < queues.size()) objects.at(i).object.set_queue(queues.at(i % 3));
    }
    const char* const given = std::getenv("TENON_SOAK_RELOADS"); // NOLINT(concurrency-mt-unsafe)
    const long wanted = given ? std::stol(given) : 150;
    auto seed = static_cast<std::uint32_t>(20261229 + 100 * GTEST_FLAG_GET(random_seed));
    {
        std::array<std::jthread, 3> feeders;
        for (std::jthread& each : feeders)
            each = std::jthread(
                [this, random = std::mt19937(++seed)](const std::stop_token& stop) mutable {
                    while (!stop.stop_requested()) feed(random);
                });
        std::mt19937 random(++seed);
        for (long i = 0; i < wanted && !HasFailure(); ++i) change(random);
    }
    long calls = 0;
    for (Fed& fed : objects) {
        for (std::size_t level = 0; level < fed.levels; ++level) {
            calls += fed.accepted.at(level);
            EXPECT_EQ(fed.object.get<int>(std::string(names.at(level)) + "_count"),
                      fed.accepted.at(level));
        }
        fed.object.reset();
    }
    queues = {};
    EXPECT_TRUE(failures > 0 && calls > 0);
    std::cout << wanted << " reloads, of which " << failures << " failed, among " << calls
              << " calls\n";
}

} // namespace
} // namespace test
