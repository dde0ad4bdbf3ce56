// A plugin with a little of everything, in two versions.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>
#include <set>
#include <stdexcept>
#include <thread>

#include <tenon/tenon.hpp>

namespace lab {

using namespace std::chrono_literals;
using Changed = tenon::Signal<"changed", void(int count, std::string cause)>;
using Allow = tenon::Signal<"allow", bool(int)>;
using Started = tenon::Signal<"started", void()>;
using Tick = tenon::Signal<"tick", void()>;

#if VERSION == 1
enum class Mode { Idle, Follow };
#else
enum class Mode { Idle, Search, Follow };
#endif

struct Limits {
    int low = 0;
#if VERSION == 2
    std::optional<int> middle;
#endif
    int high = 9;
#if VERSION == 1
    TENON_STATE(TENON_DROPPED(middle));
#endif
};

// Version 2 adds a field that is not optional.
struct Position {
    int x = 0;
#if VERSION == 2
    int y = 7;
#endif
};

using Moved = tenon::Signal<"moved", void(Position)>;
using Configured = tenon::Signal<"configured", void(Limits, std::vector<Mode>)>;

struct Sensor {
    virtual ~Sensor() = default;
    virtual double read(const Limits& limits) = 0;
    virtual std::string unit() const { return "none"; }
};
TENON_INTERFACE(Sensor, "lab.Sensor/1", read, TENON_OPTIONAL(unit));

// No plugin implements or declares this interface.
struct Clock {
    virtual ~Clock() = default;
    virtual int now() = 0;
};
TENON_INTERFACE(Clock, "lab.Clock/1", now);

// This one is declared, but not implemented.
struct Alarm {
    virtual ~Alarm() = default;
    virtual bool rings() = 0;
};
TENON_INTERFACE(Alarm, "lab.Alarm/1", rings);
TENON_EXPORT(tenon::interface_type<Alarm>());

struct Device {
    std::string name;
};

class Counter : public Device {
public:
    int add(int times) {
        if (times < 0) throw std::invalid_argument("times is negative");
        const int total = count += times * step;
        tenon::emit<Changed>(total, "add");
        return total;
    }
    int version() const { return VERSION; }
    bool ask(int number) const { return tenon::emit<Allow>(number); }
    void hear(int number) { count = number; }
    void publish() const { tenon::emit<Configured>(limits, std::vector{mode}); }
    int twice() const { return 2 * count; }
    void move() const { tenon::emit<Moved>(Position()); }
    void announce() const { tenon::emit<Started>(); }
#if VERSION == 1
    int scale(std::int8_t by) const { return by; }
#else
    int scale(int by) const { return by; }
#endif

    std::atomic<int> count = 0;
    int step = 1;
    Mode mode = Mode::Idle;
    Limits limits;
    std::map<std::string, std::vector<Limits>> presets;
    std::set<int> marks;
    TENON_STATE(count, step, mode, limits, presets, marks);
};

struct Thermometer : Sensor {
    double read(const Limits& limits) override { return limits.high; }
    std::string unit() const override { return "K"; }
};

// Its members are named like those of tenon.Object, and like Python's keywords.
struct Clashing {
    int start() const { return 5; }
    std::string path = "own";
    int lambda = 3;
};

class Rig {
public:
    explicit Rig(std::string label) : label_(std::move(label)) {}
    ~Rig() { // NOLINT(*-exception-escape): a sensor that fails here should end the test.
        if (label_ == "loud")
            std::printf("destroyed with %g\n", sensor_ ? sensor_->read({}) : 0.0),
                std::fflush(stdout);
    }

    void use(const tenon::Ref<Sensor>& sensor) { sensor_ = sensor; }
    void observe(const tenon::Ref<Sensor>& sensor) { observed_ = tenon::Weak<Sensor>(sensor); }
    tenon::Ref<Sensor> sensor() const { return sensor_; }
    std::string measure() const {
        return std::to_string(static_cast<int>(sensor_->read({}))) + ' ' + sensor_->unit();
    }
    double measure_within(const Limits& limits) const { return sensor_->read(limits); }
    bool observes() const { return static_cast<bool>(observed_.lock()); }
    int time(const tenon::Ref<Clock>& clock) const { return clock->now(); }
    bool hears(const tenon::Ref<Alarm>& alarm) const { return alarm->rings(); }

    int apply(const tenon::Function<int(int)>& function, int number) const {
        return function(number);
    }
    int apply_on_a_thread(const tenon::Function<int(int)>& function) const {
        return tenon::Runtime::current()
            .global_queue()
            .submit([function] { return function(1); })
            .get();
    }
    std::string swallow(const tenon::Function<void()>& function) const {
        try {
            function();
        } catch (const tenon::Error& error) {
            return error.what();
        }
        return "";
    }
    void translate(const tenon::Function<void()>& function) const {
        throw std::runtime_error("wrapped: " + swallow(function));
    }
    tenon::Future<int> later(const tenon::Function<int(int)>& function) const {
        return tenon::Runtime::current().main_queue().submit([function] { return function(2); });
    }

    // These let a test know that a call is running, and decide when it ends.
    void block() {
        for (is_blocked_ = true; is_blocked_;) std::this_thread::sleep_for(1ms);
    }
    bool is_blocked() const { return is_blocked_; }
    void unblock() { is_blocked_ = false; }
    void spin() const {
        for (;; std::this_thread::sleep_for(1ms)) tenon::checked(tn_interrupt_check);
    }
    void crash() const { std::raise(SIGKILL); }

private:
    std::string label_;
    tenon::Ref<Sensor> sensor_;
    tenon::Weak<Sensor> observed_;
    std::atomic<bool> is_blocked_ = false;
    TENON_STATE(label_, sensor_, observed_, is_blocked_);
};

// It emits on a thread of its own, which its stop hook joins.
struct Ticker {
    void start() {
        thread = tenon::Thread([this] {
            for (; !tenon::Thread::wait_for_stop(100us); ++ticks) tenon::emit<Tick>();
        });
    }
    void stop() { thread = {}; }

    tenon::Thread thread;
    long ticks = 0;
    TENON_STATE(thread, ticks);
};

constexpr auto device = tenon::abstract_type<Device>("lab.Device")
                            .reloadable()
                            .property<&Device::name>("name")
                            .link("peer", "lab.Device");
TENON_EXPORT(device);
TENON_EXPORT(tenon::type<Counter>("lab.Counter")
                 .description("Counts in \"steps\", \\ or ''' so.")
                 .extends(device)
                 .reloadable()
                 .method<&Counter::add>("add")
                 .description("Adds that many steps.")
                 .method<&Counter::version>("version")
                 .method<&Counter::ask>("ask")
                 .method<&Counter::hear>("hear")
                 .method<&Counter::scale>("scale")
                 .method<&Counter::version>(VERSION == 1 ? "outdated" : "novel")
                 .property<&Counter::count>("count")
                 .property<&Counter::step>("step")
                 .range(1, 10)
                 .description("The size of a step.")
                 .property<&Counter::mode>("mode")
                 .property<&Counter::limits>("limits")
                 .property<&Counter::twice>("twice")
                 .signal<Changed>()
                 .method<&Counter::publish>("publish")
                 .signal<Configured>()
                 .property<&Counter::presets>("presets")
                 .property<&Counter::marks>("marks")
                 .method<&Counter::move>("move")
                 .signal<Moved>()
                 .signal<Allow>()
                 .signal<Started>()
                 .on_start<&Counter::announce>());
TENON_EXPORT(tenon::type<Thermometer>("lab.Thermometer").implements<Sensor>().reloadable());
TENON_EXPORT(tenon::type<Clashing>("lab.Clashing")
                 .method<&Clashing::start>("start")
                 .property<&Clashing::path>("path")
                 .property<&Clashing::lambda>("lambda")
                 .singleton());
TENON_EXPORT(tenon::type<Rig>("lab.Rig")
                 .constructor<std::string>("label")
                 .reloadable()
                 .method<&Rig::use>("use")
                 .method<&Rig::observe>("observe")
                 .method<&Rig::sensor>("sensor")
                 .method<&Rig::measure>("measure")
                 .method<&Rig::measure_within>("measure_within")
                 .method<&Rig::observes>("observes")
                 .method<&Rig::time>("time")
                 .method<&Rig::hears>("hears")
                 .method<&Rig::apply>("apply")
                 .method<&Rig::apply_on_a_thread>("apply_on_a_thread")
                 .method<&Rig::swallow>("swallow")
                 .method<&Rig::translate>("translate")
                 .method<&Rig::later>("later")
                 .method<&Rig::block>("block")
                 .method<&Rig::is_blocked>("is_blocked")
                 .method<&Rig::unblock>("unblock")
                 .method<&Rig::spin>("spin")
                 .method<&Rig::crash>("crash"));
TENON_EXPORT(tenon::type<Ticker>("lab.Ticker")
                 .reloadable()
                 .signal<Tick>()
                 .on_start<&Ticker::start>()
                 .on_stop<&Ticker::stop>());

} // namespace lab

TENON_PLUGIN("lab", VERSION == 1 ? "1.0.0" : "2.0.0");
