// An object with every hook of a reload. Version 2 renames and retypes a stored property.
#include <tenon/tenon.hpp>

#include "journal.h"
#include "shapes.hpp"

namespace {

using namespace std::chrono_literals;
using Ticked = tenon::Signal<"ticked", void(int version)>;
using Poked = tenon::Signal<"poked", void()>;

void note(const std::string& what) { journal((what + " " + std::to_string(VERSION)).c_str()); }

struct Ticker : geo::Pen {
    Ticker() { note("construct"); }
    ~Ticker() override { note("destroy"); } // NOLINT(*-exception-escape)

    void start() {
        timer = tenon::Source::timer(tenon::Runtime::current().global_queue(), 0s, 1ms, "tick");
        timer.on_event([this] { tenon::emit<Ticked>(width()); });
        timer.activate();
        if (listens)
            listening = tenon::self().resolve("bus").connect<Poked>(
                [this] { tenon::emit<Ticked>(-width()); });
        if (threaded) thread = tenon::Thread([this] { spin(); }, "spinner");
        note("start");
    }
    void stop() {
        note("stop");
        if (forgets != "timer") timer = {};
        if (forgets != "connection") listening = {};
        if (forgets != "thread") thread = {};
    }
    void save(tenon::Saved& saved) const {
        note("save");
        saved.put("history", history);
        if (forgets == "secret") saved.put("secret", 1);
    }
    void restore(tenon::Saved& saved) {
        note("restore");
        history = saved.take<std::vector<int>>("history").value_or(history);
        history.push_back(VERSION);
        if (const auto old = saved.take<double>(VERSION == 1 ? "seconds" : "milliseconds"))
            period = static_cast<Period>(VERSION == 1 ? *old * 1000 : *old / 1000);
    }

    void spin() const {
        do tenon::emit<Ticked>(100 * width());
        while (!tenon::Thread::wait_for_stop(1ms));
    }
    int width() const override { return VERSION; }
    void run(const tenon::Function<void()>& work) const { work(); }
    void poke() const { tenon::emit<Poked>(); }
    int get_level() const { return level; }
    void set_level(int value) {
        note("set");
        level = value;
    }
    tenon::Source get_timer() const { return timer; }
    std::vector<int> get_history() const { return history; }

    using Period = std::conditional_t<VERSION == 1, int, double>;
    Period period = 0;
    int level = 0;
    bool threaded = false;
    bool listens = false;
    std::string forgets;
    std::vector<int> history; // The versions that have restored it.
    tenon::Source timer;
    tenon::Connection listening;
    tenon::Thread thread;
};

// Its threads belong to no object.
struct Starter {
    void start_thread() const {
        static tenon::Thread thread;
        thread = tenon::Thread(
            [] {
                note("thread");
                tenon::Thread::wait_for_stop(1h);
                note("asked");
            },
            "idler");
    }
};

constexpr auto describe_ticker() {
    const auto ticker = tenon::type<Ticker>("test.Ticker")
                            .property<&Ticker::period>(VERSION == 1 ? "milliseconds" : "seconds")
                            .property<&Ticker::threaded>("threaded")
                            .property<&Ticker::listens>("listens")
                            .property<&Ticker::forgets>("forgets")
                            .property<&Ticker::get_level, &Ticker::set_level>("level")
                            .stored()
                            .property<&Ticker::get_history>("history")
                            .property<&Ticker::get_timer>("timer")
                            .link("bus")
                            .signal<Ticked>()
                            .signal<Poked>()
                            .method<&Ticker::run>("run")
                            .method<&Ticker::poke>("poke")
                            .method<&Ticker::width>("version")
                            .on_start<&Ticker::start>()
                            .on_stop<&Ticker::stop>()
                            .on_save<&Ticker::save>()
                            .on_restore<&Ticker::restore>()
                            .reloadable();
    return [](const auto& type) {
        if constexpr (VERSION == 1)
            return type;
        else
            return type.template implements<geo::Pen>();
    }(ticker);
}

} // namespace

TENON_PLUGIN("ticker", VERSION == 1 ? "1" : "2");
TENON_PLUGIN_INIT([] { note("init"); });
TENON_EXPORT(describe_ticker());
TENON_EXPORT(tenon::type<Starter>("test.Starter").method<&Starter::start_thread>("start_thread"));
