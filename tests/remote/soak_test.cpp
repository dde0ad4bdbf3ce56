// Kills and stops child processes at random moments.
#include <filesystem>
#include <fstream>
#include <random>

#include <unistd.h>

#include "remote/stations.hpp"

namespace test {
namespace {

std::vector<int> child_processes() {
    std::vector<int> all;
    std::error_code ignored;
    for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
        if (!std::isdigit(process.path().filename().c_str()[0])) continue;
        std::string line;
        std::getline(std::ifstream(process.path() / "stat"), line);
        // The parent's id follows the name, which ends at the last bracket, and the state's letter.
        if (const std::size_t end = line.rfind(')');
            end != std::string::npos && std::stoi(line.substr(end + 4)) == getpid())
            all.push_back(std::stoi(line));
    }
    return all;
}

std::ptrdiff_t open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

class Soak {
public:
    // Returns the number of steps that failed.
    int run(int rounds) {
        runtime_.set_error_handler([](tn_status, std::string_view) {});
        while (!plugin_)
            attempt([&] {
                plugin_ = tenon::load_isolated(runtime_, plugin_path("station1"), {timeout});
            });
        for (int round = 0; round < rounds; ++round) {
            const auto delay = std::chrono::microseconds(random_() % (round % 2 ? 3000 : 30000));
            const std::jthread saboteur(sabotage, delay, random_() % 8 == 0 ? SIGSTOP : SIGKILL,
                                        random_());
            for (int step = 0; step < 4; ++step) attempt([&] { take_step(); });
        }
        for (const int each : child_processes()) kill(each, SIGKILL);
        stations_.clear();
        attempt([&] { plugin_.unload(); });
        EXPECT_TRUE(plugin_.wait_unmapped(patience)) << plugin_.holders().text();
        const tenon::Weak<> home = std::exchange(home_, nullptr);
        EXPECT_TRUE(comes_true([&] { return !home.lock(); }));
        return failures_;
    }

private:
    static constexpr auto timeout = 250ms;

    static void sabotage(std::chrono::microseconds delay, int signal, std::size_t choice) {
        std::this_thread::sleep_for(delay);
        if (const std::vector<int> all = child_processes(); !all.empty())
            kill(all[choice % all.size()], signal);
    }

    template <class Step> void attempt(Step step) {
        try {
            step();
        } catch (const tenon::Error& error) {
            ++failures_;
            EXPECT_THAT(error.code(), testing::AnyOf(TN_CRASHED, TN_TIMED_OUT)) << error.what();
            // This is what a host does about a process that has stopped answering.
            if (const int stuck = tenon::process_id(plugin_);
                stuck && error.code() == TN_TIMED_OUT) {
                kill(stuck, SIGKILL);
                EXPECT_TRUE(comes_true([&] { return tenon::process_id(plugin_) != stuck; }));
            }
        }
    }

    struct Known {
        tenon::Ref<Station> station;
        tenon::Value saved;
        std::int64_t saved_count = 0;
        std::optional<std::int64_t> count; // It is unknown after a call that has got no reply.
    };

    void take_step() {
        if (stations_.size() < 3) {
            const auto made = runtime_.create<Station>("test.Weather");
            made.call("hold", home_);
            made.connect<Added>([](std::int64_t) {}).detach();
            stations_.push_back({made, made.state(), 0, 0});
        }
        Known& chosen = stations_[random_() % stations_.size()];
        if (!tenon::is_reachable(chosen.station)) {
            tenon::revive(chosen.station, chosen.saved);
            chosen.count = chosen.saved_count;
        }
        const std::optional<std::int64_t> before = std::exchange(chosen.count, std::nullopt);
        const std::int64_t count = chosen.station->add(1);
        EXPECT_EQ(count, before.value_or(count - 1) + 1);
        chosen.count = count;
        switch (random_() % 5) {
        case 0:
            return void(
                plugin_.reload(plugin_path(random_() % 2 ? "station1" : "station2"), {timeout}));
        case 1: return void(chosen.station->bounce(home_, 20));
        case 2: return stations_.pop_back();
        case 3: return void(chosen.station.call("flood", 0));
        default: chosen.saved = chosen.station.state(); chosen.saved_count = count;
        }
    }

    std::mt19937 random_{20261231}; // NOLINT(*-random-generator-seed)
    tenon::Runtime runtime_;
    tenon::Plugin plugin_;
    tenon::Ref<Station> home_ = make_home_station(runtime_);
    std::vector<Known> stations_;
    int failures_ = 0;
};

// A sanitizer makes each process so slow to start that fewer rounds must do.
constexpr int rounds = SANITIZED ? 40 : 1000;

TEST(Sabotage, TheHostOutlivesKilledAndStoppedChildrenAndLeaksNothing) {
    Soak().run(5); // This opens the descriptors that last as long as the process.
    ASSERT_TRUE(comes_true([] { return child_processes().empty(); }));
    const std::ptrdiff_t descriptors = open_descriptors();
    EXPECT_GT(Soak().run(rounds), rounds / 20);
    EXPECT_TRUE(comes_true([] { return child_processes().empty(); }));
    EXPECT_TRUE(comes_true([&] { return open_descriptors() <= descriptors; }));
}

} // namespace
} // namespace test
