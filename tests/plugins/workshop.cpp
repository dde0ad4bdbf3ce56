// Classes whose members refer to each other, to statics or to the plugin's code. Each has `use`,
// which gives it some state, and `show`, which tells what that state is.
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <queue>
#include <thread>
#include <variant>

#include <fcntl.h>
#include <unistd.h>

#include <tenon/tenon.hpp>

using namespace std::chrono_literals;
using std::to_string;

namespace {

template <class First, class Second> using Edited = std::conditional_t<VERSION == 1, First, Second>;
using Rung = tenon::Signal<"rung", void()>;

// Pointers between members.

struct Cursor {
    void use() const { *head = 5; }
    std::string show() const { return to_string(*head); }

    std::vector<int> buffer = {1, 2};
    int* head = buffer.data();
    TENON_STATE(TENON_FRESH(head));
};

struct Favourite {
    void use() { first = 5; }
    std::string show() const { return to_string(first); }

    std::map<int, int> all;
    int& first = all[1];
    TENON_STATE(all, TENON_FRESH(first));
};

struct Mended : Cursor {
    void restore(tenon::Saved&) { head = buffer.data(); }
    TENON_STATE(TENON_BASE(Cursor));
};

struct Inner {
    std::map<int, int> all = {{1, 1}};
    std::map<int, int>::iterator at = all.begin();
    TENON_STATE(TENON_FRESH(at));
};

struct Nested {
    void use() { inner.all = {{2, 5}, {3, 6}}, inner.at = inner.all.begin(); }
    std::string show() const { return to_string(inner.at->second); }

    Inner inner;
};

struct Selection {
    void use() { current = &(all[1] = 5); }
    std::string show() const { return to_string(*current); }

    Edited<std::map<int, int>, std::map<long, int>> all;
    int* current = nullptr;
    TENON_STATE(TENON_KEEP(current));
};

struct Hidden {
    int count = 0;
    const void* owner = nullptr;
    TENON_STATE(TENON_FRESH(owner));
};

struct Facade {
    Facade() { hidden->owner = this; }
    void use() const { hidden->count = 5; }
    std::string show() const { return to_string(hidden->owner == this ? hidden->count : -1); }

    std::unique_ptr<Hidden> hidden = std::make_unique<Hidden>();
    TENON_STATE(hidden);
};

// Layouts that look alike.

struct Motor {
    struct Command {
        int power = 0;
    };
};
struct Brake {
    struct Command {
        int power = 0;
    };
};

struct Orders {
    void use() { next = Motor::Command{5}; }
    std::string show() const {
        return std::holds_alternative<Motor::Command>(next) ? "5" : "brake";
    }

    Edited<std::variant<Motor::Command, Brake::Command>,
           std::variant<Brake::Command, Motor::Command>>
        next;
};

struct Crowded {
    void use() { next = Motor::Command{5}; }
    std::string show() const { return "5"; }

    Edited<std::variant<Motor::Command>, std::variant<Brake::Command, Motor::Command>> next;
};

struct Settings {
    void use() { groups.disk.path = "5"; }
    std::string show() const { return groups.disk.path; }

    struct {
        struct {
            int port = 0;
        } net;
        struct {
            int limit = 0;
            std::string path;
        } disk;
        Edited<int, long> spare = 0;
    } groups;
};

class Tool {
public:
    Tool() = default;
    Tool(const Tool&) = default;
    Tool& operator=(const Tool&) = default;
    virtual ~Tool() = default;
    virtual int version() const { return VERSION; }

    int wear = 0;
    TENON_STATE(wear);
};

struct Rack {
    void use() { tools.emplace_back().wear = 5; }
    std::string show() const { return to_string(tools[0].wear * tools[0].version() / VERSION); }

    std::vector<Tool> tools;
};

class Bounds {
public:
    int low() const { return low_; }

private:
#if VERSION == 1
    int low_ = 5, high_ = 9;
#else
    int high_ = 9, low_ = 5;
#endif
    TENON_STATE(low_, high_);
};

struct Gauge {
    void use() { bounds.emplace_back(); }
    std::string show() const { return to_string(bounds[0].low()); }

    std::vector<Bounds> bounds;
    TENON_STATE(TENON_KEEP(bounds));
};

struct Jobs {
    void use() {
        jobs.push([] { return 5; });
    }
    std::string show() const { return to_string(jobs.front()()); }

    std::queue<int (*)()> jobs;
    TENON_STATE(TENON_KEEP(jobs));
};

struct Frame {
    void use() { pixels.back() = 5; }
    std::string show() const { return to_string(pixels.back()); }

    std::array<char, 24 << 20> pixels;
    TENON_STATE(TENON_KEEP(pixels));
};

struct Swapped {
    void use() { now = 4, before = 5; }
    std::string show() const { return to_string(VERSION == 1 ? before : now); }

    int now = 0;
    int before = 0;
#if VERSION == 2
    TENON_STATE(TENON_RENAMED(before, now), TENON_RENAMED(now, before));
#endif
};

struct Uptime {
    void use() { time = std::chrono::duration_cast<decltype(time)>(123'456'789'123ns); }
    std::string show() const { return "5"; }

    Edited<std::chrono::nanoseconds, std::chrono::duration<float>> time{};
};

struct Counts {
    int hits = 0;
};

class Cache : Counts {
public:
    void use() { hits = 2, reads_ = 3; }
    std::string show() const { return to_string(hits + reads_); }

private:
    mutable int reads_ = 0;
    TENON_STATE(TENON_BASE(Counts), reads_);
};

// Threads and locks.

struct Hand {
    std::thread thread;
};

struct Crew {
    void use() {
        hands.resize(1), hands[0].second.thread = std::thread([] {});
    }
    void join() {
        for (auto& [number, hand] : hands)
            if (hand.thread.joinable()) hand.thread.join();
    }
    std::string show() const { return "5"; }

    std::vector<std::pair<int, Hand>> hands;
};

struct Lockers {
    void use() { locks.resize(4), more.push_back(std::make_unique<std::mutex>()); }
    std::string show() const { return to_string(locks.size() + (more.at(0) ? 1 : 0)); }

    std::deque<std::mutex> locks;
    std::vector<std::unique_ptr<std::mutex>> more;
};

struct Guarded {
    void use() {
        const std::lock_guard lock(mutex);
        const std::size_t count = names.size() % 50 + 1;
        names = std::vector<std::string>(count, std::string(40, 'x'));
        size = count;
    }
    std::string show() const { return to_string(size); }

    std::mutex mutex;
    std::vector<std::string> names;
    std::size_t size = 0;
};

// Sources and connections.

tenon::Source make_source() { return tenon::Source::data(tenon::Runtime::current().main_queue()); }

struct Tidy {
    Tidy() {
        source.on_event<&Tidy::use>();
        source.activate();
    }
    Tidy(const Tidy&) = delete;
    Tidy& operator=(const Tidy&) = delete;
    ~Tidy() {
        tn_source_cancel(source.handle(), nullptr);
        connection.disconnect();
    }
    void use() { connection = tenon::self().connect("rung", tenon::self(), "hear"); }
    void hear() { heard = 5; }
    std::string show() {
        heard = 0;
        tenon::emit<Rung>();
        return source.is_cancelled() ? "cancelled" : to_string(heard);
    }

    tenon::Source source = make_source();
    tenon::Connection connection;
    int heard = 0;
    TENON_STATE(source, connection, heard);
};

struct Listener {
    void use() {
        all.insert(all.end(), {"bell", tenon::self().connect("rung", tenon::self(), "hear")});
    }
    void hear() { heard = 5; }
    std::string show() {
        heard = 0;
        tenon::emit<Rung>();
        return to_string(heard);
    }

    Edited<std::map<std::string, tenon::Connection>,
           std::vector<std::pair<std::string, tenon::Connection>>>
        all;
    int heard = 0;
};

struct Alarms {
    void use() {
        all.push_back(make_source());
        all[0].on_event([] {});
        all[0].activate();
    }
    std::string show() const { return "5"; }

    std::vector<tenon::Source> all;
};

struct Pulse {
    Pulse() {
        source.on_event<&Pulse::beat>();
        source.activate();
    }
    void use() {}
    void beat() { beats = 5; }
    std::string show() {
        beats = 0;
        source.merge(1);
        tenon::Runtime::current().main_queue().drain();
        return to_string(beats);
    }

    tenon::Source source = make_source();
    int beats = 0;
    TENON_STATE(source, beats);
};

// Constructors' arguments, and statics.

struct Log {
    Log(const std::string& path, int period)
        : path_(path + ".log"), period_(period * 1s), first_(path_) {}
    void use() {}
    std::string show() const { return first_ + ' ' + to_string(period_.count()); }

    std::string path_;
    std::chrono::milliseconds period_;
    std::string first_;
    TENON_STATE(path_, period_, TENON_FRESH(first_));
};

struct Options {
    int speed = 0;
#if VERSION == 1
    int torque = 0;
#else
    TENON_STATE(TENON_DROPPED(torque));
#endif
};

struct Picky {
    explicit Picky(Options /*options*/) {}
    void use() {}
    std::string show() const { return "5"; }
    void start() {
        if (VERSION == 2) throw std::runtime_error("it cannot start");
    }
};

Counts made;
std::vector<std::string> roll;
std::unique_ptr<int> shared_tool;

struct Numbered {
    Numbered() { ++made.hits; }
    void use() { shared_tool = std::make_unique<int>(5); }
    void save(tenon::Saved& saved) const { saved.put("tool", shared_tool ? *shared_tool : 0); }
    void restore(tenon::Saved& saved) { tool = saved.take<int>("tool").value_or(0); }
    std::string show() const { return to_string(made.hits * tool); }

    int tool = 5;
};

struct Enrolled {
    Enrolled() { roll.emplace_back("one"); }
    void use() {}
    std::string show() const { return to_string(5 * roll.size()); }
};

// Version 2 narrows the elements, of which the last does not fit, and has a hook convert them.
struct Narrowed {
    void use() { levels = {2, static_cast<Edited<int, std::uint8_t>>(259)}; }
    std::string show() const { return to_string(levels.size() == 2 ? levels[0] + levels[1] : 0); }
    void restore(tenon::Saved& saved) {
        for (const int each : saved.take<std::vector<int>>("levels").value_or(std::vector<int>()))
            levels.push_back(static_cast<std::uint8_t>(each));
    }

    std::vector<Edited<int, std::uint8_t>> levels;
};

// Its descriptor looks like any other number.
struct Outlet {
    ~Outlet() { close(descriptor); }
    void use() {}
    std::string show() const { return write(descriptor, "x", 1) == 1 ? "5" : "closed"; }

    int descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC);
};

// It has hooks of its own, and its descriptors lie in a container.
struct Manifold {
    ~Manifold() {
        for (const int each : descriptors) close(each);
    }
    void use() { descriptors.push_back(open("/dev/null", O_WRONLY | O_CLOEXEC)); }
    void start() {}
    void restore(tenon::Saved&) {}
    std::string show() const { return write(descriptors.at(0), "x", 1) == 1 ? "5" : "closed"; }

    std::vector<int> descriptors;
};

struct Dial {
    void use() {}
    std::string show() const { return "5"; }

    int level = 0;
};

template <class T> constexpr auto piece(const char* name) {
    return tenon::type<T>(name)
        .template method<&T::use>("use")
        .template method<&T::show>("show")
        .reloadable();
}

} // namespace

TENON_PLUGIN("workshop", VERSION == 1 ? "1" : "2");
TENON_STATIC(made, roll, TENON_KEEP(shared_tool));
TENON_EXPORT(piece<Cursor>("Cursor"));
TENON_EXPORT(piece<Favourite>("Favourite"));
TENON_EXPORT(piece<Mended>("Mended").on_restore<&Mended::restore>());
TENON_EXPORT(
    piece<Manifold>("Manifold").on_start<&Manifold::start>().on_restore<&Manifold::restore>());
TENON_EXPORT(piece<Nested>("Nested"));
TENON_EXPORT(piece<Selection>("Selection"));
TENON_EXPORT(piece<Facade>("Facade"));
TENON_EXPORT(piece<Orders>("Orders"));
TENON_EXPORT(piece<Crowded>("Crowded"));
TENON_EXPORT(piece<Settings>("Settings"));
TENON_EXPORT(piece<Rack>("Rack"));
TENON_EXPORT(piece<Gauge>("Gauge"));
TENON_EXPORT(piece<Jobs>("Jobs"));
TENON_EXPORT(piece<Frame>("Frame"));
TENON_EXPORT(piece<Swapped>("Swapped"));
TENON_EXPORT(piece<Uptime>("Uptime"));
TENON_EXPORT(piece<Cache>("Cache"));
TENON_EXPORT(piece<Crew>("Crew").method<&Crew::join>("join"));
TENON_EXPORT(piece<Crew>("Shift").on_stop<&Crew::join>());
TENON_EXPORT(piece<Lockers>("Lockers"));
TENON_EXPORT(piece<Guarded>("Guarded"));
TENON_EXPORT(piece<Tidy>("Tidy").signal<Rung>().method<&Tidy::hear>("hear"));
TENON_EXPORT(piece<Listener>("Listener").signal<Rung>().method<&Listener::hear>("hear"));
TENON_EXPORT(piece<Alarms>("Alarms"));
TENON_EXPORT(piece<Pulse>("Pulse").method<&Pulse::beat>(VERSION == 1 ? "tick" : "beat"));
TENON_EXPORT(piece<Log>("Log").constructor<std::string, int>("path", "period"));
TENON_EXPORT(piece<Picky>("Picky").constructor<Options>("options").on_start<&Picky::start>());
TENON_EXPORT(
    piece<Numbered>("Numbered").on_save<&Numbered::save>().on_restore<&Numbered::restore>());
TENON_EXPORT(piece<Enrolled>("Enrolled"));
TENON_EXPORT(piece<Outlet>("Outlet"));
TENON_EXPORT(piece<Narrowed>("Narrowed").on_restore<&Narrowed::restore>());
TENON_EXPORT(piece<Dial>("Dial").property<&Dial::level>("level").range(0, VERSION == 1 ? 100 : 10));
