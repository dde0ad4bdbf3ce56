// Three plugins whose types inherit from each other: LEVEL 0 is the root. Each level opens a file
// when it starts, and closes it when it stops. The upper levels can call level 0 through an
// interface that differs between versions 1 and 2. Only level 1 has the hooks of a plugin.
#include <atomic>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include <tenon/tenon.hpp>

#include "journal.h"
#include "serial.hpp"

namespace {

using namespace std::chrono_literals;

constexpr const char* plugins[] = {"device", "valve", "gauge"};
constexpr const char* types[] = {"tenon.Object", "plant.Device", "plant.Valve", "plant.Gauge"};
constexpr const char* feeds[] = {"feed_device", "feed_valve", "feed_gauge"};
constexpr const char* counts[] = {"device_count", "valve_count", "gauge_count"};
constexpr const char* versions[] = {"device_version", "valve_version", "gauge_version"};
constexpr const char* laters[] = {"feed_device_later", "feed_valve_later", "feed_gauge_later"};

// Returns false if the test has made this step fail.
bool note(const std::string& what) {
    return journal((what + " " + plugins[LEVEL] + " " + std::to_string(VERSION)).c_str());
}

struct Part : plant::Serial {
    Part() { note("construct"); }
    ~Part() override {
        if (file >= 0) std::abort();
    }

    void start() {
        if (!note("start")) return;
        if (std::exchange(file, open("/dev/null", O_WRONLY | O_CLOEXEC)) >= 0) std::abort();
        timer = tenon::Source::timer(tenon::Runtime::current().global_queue(), 1ms, 3ms);
        timer.on_event([this] { use_file(); });
        timer.activate();
    }
    void stop() {
        if (!note("stop")) return;
        timer = {};
        close(std::exchange(file, -1));
    }
    void save(tenon::Saved& saved) const {
        note("save");
        saved.put(counts[LEVEL], count.load());
    }
    void restore(tenon::Saved& saved) {
        note("restore");
        count = saved.take<std::int64_t>(counts[LEVEL]).value_or(-1);
    }

    void use_file() const {
        if (write(file, "x", 1) != 1) std::abort();
    }
    void feed() {
        use_file();
        ++count;
    }
    void feed_later(const tenon::Queue& queue) {
        queue.async([this] { feed(); });
    }
    void ring_later(const tenon::Queue& queue) const {
        queue.async([] { note("ring"); });
    }
    std::int64_t get_count() const { return count; }
    int version() const { return VERSION; }

    Number serial() const override { return make_serial<Number>(); }
    template <class T> static T make_serial() {
        if constexpr (VERSION == 1)
            return 7;
        else
            return "seven";
    }
    std::string read_serial(const tenon::Ref<>& device) const {
        const tenon::Value read(device.as<plant::Serial>()->serial());
        return read.to_string();
    }

    std::array<char, VERSION == 1 ? 1 : 200> padding{};
    int file = -1;
    std::atomic<std::int64_t> count = 0;
    tenon::Source timer;
};

constexpr auto describe() {
    const auto part = tenon::type<Part>(types[LEVEL + 1])
                          .extends(types[LEVEL])
                          .method<&Part::feed>(feeds[LEVEL])
                          .method<&Part::feed_later>(laters[LEVEL])
                          .method<&Part::version>(versions[LEVEL])
                          .property<&Part::get_count>(counts[LEVEL])
                          .on_start<&Part::start>()
                          .on_stop<&Part::stop>()
                          .on_save<&Part::save>()
                          .on_restore<&Part::restore>()
                          .reloadable();
    return [](const auto& type) {
        if constexpr (LEVEL == 0)
            return type.template implements<plant::Serial>();
        else if constexpr (LEVEL == 1)
            return type.template method<&Part::read_serial>("valve_reads")
                .template method<&Part::ring_later>("ring_later");
        else
            return type.template method<&Part::read_serial>("gauge_reads");
    }(part);
}

} // namespace

TENON_PLUGIN(plugins[LEVEL], VERSION == 1 ? "1" : "2");
#if LEVEL > 0
TENON_NEEDS(plugins[LEVEL - 1]);
#endif
#if LEVEL == 1
TENON_PLUGIN_INIT([] { note("init"); });
TENON_PLUGIN_STOP([] { note("halt"); });
TENON_PLUGIN_SHUTDOWN([] { note("shutdown"); });
#endif
TENON_EXPORT(describe());
