// A plugin with the things that real ones have: state, a link, a timer, signals and callbacks. The
// variable STATION_FAULT, such as "crash start", makes a process that begins with it go wrong.
#include "station.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>

#include <unistd.h>

namespace {

using namespace std::chrono_literals;

bool go_wrong_in(const std::string& step) {
    const char* const fault = std::getenv("STATION_FAULT"); // NOLINT(*-mt-unsafe)
    if (fault && fault == "crash " + step) std::abort();
    while (fault && fault == "hang " + step) pause();
    return true;
}

[[maybe_unused]] const bool has_loaded = go_wrong_in("load"); // NOLINT(*-throwing-static-*)
std::atomic<int> living = 0;
std::atomic<int> arrived = 0;

class Weather : public test::Station {
public:
    Weather() { ++living; }
    Weather(const Weather&) = delete;
    Weather& operator=(const Weather&) = delete;
    ~Weather() override { --living; }

    std::int64_t add(std::int64_t amount) override {
        const std::int64_t total = count_ += amount;
        tenon::emit<test::Added>(total);
        return total;
    }
    int version() const override { return VERSION; }
    test::Observation log(const test::Observation& observation) override {
        return history_.emplace_back(observation);
    }
    int bounce(tenon::Ref<test::Station> other, int depth) override {
        return depth == 0 ? 1 : 1 + other->bounce(tenon::self().as<test::Station>(), depth - 1);
    }

    void start() const { go_wrong_in("start"); }
    void restore(tenon::Saved& /*saved*/) const { go_wrong_in("restore"); }

    std::int64_t count() const { return count_; }
    int how_many() const { return living; }
    int process() const { return getpid(); }
    int thread() const { return gettid(); }
    bool is_on_its_queue() const { return tenon::self().queue().is_current(); }
    void crash(int signal) const { std::ignore = std::raise(signal); }
    void exit(int status) const { _exit(status); }
    void hang() const {
        for (;;) pause();
    }
    void nap(int milliseconds) const { std::this_thread::sleep_for(milliseconds * 1ms); }
    // Returns once `callers` calls are running at the same time.
    void meet(int callers) const {
        for (++arrived; arrived < callers;) std::this_thread::sleep_for(1ms);
    }
    void flood(int emissions) {
        for (int i = 0; i < emissions; ++i) add(1);
    }

    void hold(const tenon::Value& value) { held_ = value; }
    tenon::Value held() const { return held_; }
    tenon::Ref<> spawn() const { return tenon::Runtime::current().create("test.Weather"); }
    tenon::Ref<> find(const std::string& path) const { return tenon::self().resolve(path); }
    int apply(const tenon::Function<int(int)>& function, int number) const {
        return function(number);
    }
    int repeat(const tenon::Function<int(int)>& function, int times) const {
        int total = 0;
        for (int i = 0; i < times; ++i) total += function(i);
        return total;
    }
    tenon::Future<int> later(int number) const {
        return tenon::Runtime::current().global_queue().submit([number] { return number + 1; });
    }
    // Returns a function that holds this object, and is slow to let it go.
    tenon::Function<void()> cling() const {
        const std::shared_ptr<void> slow(
            nullptr, [self = tenon::self()](void*) { std::this_thread::sleep_for(50ms); });
        return [slow] {};
    }
    void listen_to(const tenon::Ref<>& other) {
        other.connect<test::Added>(tenon::self(), "add").detach();
    }

    // Passes a call down a pipeline, and counts it once the rest of the pipeline has.
    void pass() {
        if (forwards) tenon::self().resolve("next").call("pass");
        ++count_;
    }
    void pump(bool on) {
        timer_ = {};
        if (!on) return;
        timer_ = tenon::Source::timer(tenon::self().queue(), 0s, 1ms, "pump");
        timer_.on_event<&Weather::tick>();
        timer_.activate();
    }
    void tick() {
        try {
            pass();
        } catch (const tenon::Error& error) {
            ++failures_[error.code()];
        }
    }
    std::map<int, int> failures() const { return failures_; }

    std::string name;
    bool forwards = false;

private:
    std::atomic<std::int64_t> count_ = 0;
    std::vector<test::Observation> history_;
    tenon::Value held_;
    tenon::Source timer_;
    std::map<int, int> failures_;

    TENON_STATE(name, forwards, count_, history_, held_, timer_, failures_);
};

// Its file cannot go to another process.
class Recorder {
    std::ofstream file_;
    TENON_STATE(TENON_KEEP(file_));
};

} // namespace

#if VERSION == 1
TENON_PLUGIN("station", "1");
#else
TENON_PLUGIN("station", "2");
#endif
TENON_EXPORT(tenon::type<Recorder>("test.Recorder").reloadable());
TENON_EXPORT(tenon::type<Weather>("test.Weather")
                 .implements<test::Station>()
                 .signal<test::Added>()
                 .property<&Weather::name>("name")
                 .property<&Weather::count>("count")
                 .property<&Weather::forwards>("forwards")
                 .link("next")
                 .on_start<&Weather::start>()
                 .on_restore<&Weather::restore>()
                 .method<&Weather::how_many>("how_many")
                 .method<&Weather::process>("process")
                 .method<&Weather::thread>("thread")
                 .method<&Weather::is_on_its_queue>("is_on_its_queue")
                 .method<&Weather::crash>("crash")
                 .method<&Weather::exit>("exit")
                 .method<&Weather::hang>("hang")
                 .method<&Weather::nap>("nap")
                 .method<&Weather::meet>("meet")
                 .method<&Weather::flood>("flood")
                 .method<&Weather::hold>("hold")
                 .method<&Weather::held>("held")
                 .method<&Weather::spawn>("spawn")
                 .method<&Weather::find>("find")
                 .method<&Weather::apply>("apply")
                 .method<&Weather::repeat>("repeat")
                 .method<&Weather::later>("later")
                 .method<&Weather::cling>("cling")
                 .method<&Weather::listen_to>("listen_to")
                 .method<&Weather::pass>("pass")
                 .method<&Weather::pump>("pump")
                 .method<&Weather::tick>("tick")
                 .method<&Weather::failures>("failures")
                 .reloadable());
