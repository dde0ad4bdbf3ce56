// What the tests of other processes share.
#pragma once

#include <csignal>
#include <cstdlib>
#include <thread>

#include <tenon/remote.hpp>

#include "plugins/station.hpp"
#include "support/files.hpp"
#include "support/queues.hpp"
#include "support/support.hpp"

namespace test {

// Another process gives no event for some things, such as its having released an object.
template <class Condition> bool comes_true(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!condition() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
    return condition();
}

inline bool is_running(int process) { return kill(process, 0) == 0; }

// Makes each process that is started meanwhile go wrong, as plugins/station.cpp describes.
struct Fault {
    // NOLINTBEGIN(*-mt-unsafe)
    explicit Fault(const std::string& what) { setenv("STATION_FAULT", what.c_str(), 1); }
    ~Fault() { unsetenv("STATION_FAULT"); }
    // NOLINTEND(*-mt-unsafe)
    Fault(const Fault&) = delete;
    Fault& operator=(const Fault&) = delete;
};

// A station in the test's own process.
struct HomeStation : Station {
    std::int64_t add(std::int64_t amount) override {
        tenon::emit<Added>(count += amount);
        return count;
    }
    int version() const override { return 0; }
    Observation log(const Observation& observation) override { return observation; }
    int bounce(tenon::Ref<Station> other, int depth) override {
        return depth == 0 ? 1 : 1 + other->bounce(tenon::self().as<Station>(), depth - 1);
    }

    std::int64_t count = 0;
};

inline tenon::Ref<Station> make_home_station(const tenon::Runtime& runtime) {
    if (!tn_runtime_try_type(runtime.handle(), "test.Home"))
        runtime.add_type(tenon::type<HomeStation>("test.Home")
                             .implements<Station>()
                             .signal<Added>()
                             .property<&HomeStation::count>("count"));
    return runtime.create<Station>("test.Home");
}

inline Observation sample_observation() {
    return {std::string("do\0ck", 5), {1.5F, -2}, {{"north", Sky::Cloudy}}, "windy", 250ms};
}

struct Isolated : WithQueues {
    tenon::Ref<Station> create() const { return runtime.create<Station>("test.Weather"); }

    tenon::Plugin plugin = tenon::load_isolated(runtime, plugin_path("station1"));
    tenon::Ref<Station> station = create();
};

} // namespace test
