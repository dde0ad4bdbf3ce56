// Objects that keep something running between their start and stop hooks.
#include <atomic>
#include <csignal>
#include <iostream>
#include <thread>

#include <tenon/tenon.hpp>

#include "journal.h"

namespace {

using namespace std::chrono_literals;
using Said = tenon::Signal<"said", void()>;

void note(const std::string& what) { journal((what + " " + std::to_string(VERSION)).c_str()); }

// It counts the lines that reach it while it is closed. Its hooks may call its peer.
struct Log {
    void start() {
        is_open = true;
        call_peer(on_start);
        note("start");
    }
    void stop() {
        note("stop");
        call_peer(on_stop);
        written += std::exchange(buffered, 0);
        is_open = false;
    }
    void restore(tenon::Saved&) const {
        note("restore");
        call_peer(on_restore);
    }
    void call_peer(const std::string& method) const {
        if (!method.empty()) peer.call(method);
    }

    void write() { std::atomic_ref(is_open ? written : lost).fetch_add(1); }
    void buffer() { ++buffered; }
    void say() const { tenon::emit<Said>(); }
    void run(const tenon::Function<void()>& work) const { work(); }
    int version() const { return VERSION; }

    std::atomic<bool> is_open = false;
    std::int64_t written = 0;
    std::int64_t lost = 0;
    int buffered = 0; // The stop hook flushes these lines.
    tenon::Ref<> peer;
    std::string on_start;
    std::string on_stop;
    std::string on_restore;
};

// Its thread keeps calling it through a Ref, and its stop hook joins that thread.
struct Spinner {
    void start() {
        is_running = true;
        const auto body = [this, weak = tenon::Weak<>(tenon::self())] {
            while (is_running)
                if (const tenon::Ref<> self = weak.lock()) self.call(method);
        };
        if (kind == "std")
            standard = std::thread(body);
        else
            managed = tenon::Thread(body);
    }
    void stop() {
        is_running = false;
        if (standard.joinable()) standard.join();
        managed = {};
    }
    void bump() { note("bump"), std::this_thread::sleep_for(100us); }
    void serve() const {
        note("bump");
        while (is_running) std::this_thread::sleep_for(100us);
    }

    std::string kind;
    std::string method;
    std::atomic<bool> is_running = false;
    std::thread standard;
    tenon::Thread managed;
};

// Its method waits for its own thread.
struct Clerk {
    void start() {
        thread = tenon::Thread([this] {
            while (!tenon::Thread::wait_for_stop(100us)) served = asked.load();
        });
    }
    void stop() { thread = {}; }
    void ask() {
        for (const int number = ++asked; served < number;) std::this_thread::sleep_for(100us);
    }

    std::atomic<int> asked = 0;
    std::atomic<int> served = 0;
    tenon::Thread thread;
};

// Its std::thread hands results to a queue, with async or with sync.
struct Poster {
    void start() {
        thread = std::jthread([this](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(100us)) post();
        });
    }
    void stop() { thread = {}; }
    void post() try {
        if (syncs)
            queue.sync([this] { ++done; });
        else
            queue.async([this] { ++done; });
        ++posted;
        note("posted");
    } catch (const tenon::Error& error) {
        journal(error.what());
    }

    tenon::Queue queue;
    bool syncs = false;
    std::int64_t posted = 0;
    std::int64_t done = 0;
    std::jthread thread;
};

// It owns a log between its hooks.
struct Owner {
    void start() { log = tenon::Runtime::current().create("daemon.Log"); }
    void stop() { log = {}; }

    tenon::Ref<> log;
};

// Its start hook begins a chain of delayed calls, and makes two sources that look alike.
struct Chimes {
    void start() {
        queue.after<&Chimes::ding>(0s);
        for (std::size_t i = 0; i < sources.size(); ++i) {
            sources.at(i) = tenon::Source::data(queue);
            sources.at(i).on_event([i] { note("data for " + std::to_string(i) + " in"); });
            sources.at(i).activate();
        }
    }
    void stop() { sources[1] = {}, sources[0] = {}; }
    void ding() const { note("ding"), queue.after<&Chimes::dong>(0s); }
    void dong() const { note("dong"); }
    void ding_later() const { queue.after<&Chimes::ding>(1h); }
    void merge() const { sources[0].merge(1); }

    tenon::Queue queue;
    std::array<tenon::Source, 2> sources;
};

// It relies on its queue instead of a lock.
struct Sink {
    void start() { work("start"), is_open = true; }
    void stop() { work("stop"), is_open = false; }
    void put() {
        work("put");
        if (!is_open) ++faults;
    }
    void work(const char* what) {
        if (is_busy.exchange(true) || !tenon::self().queue().is_current()) ++faults;
        note(what);
        std::this_thread::sleep_for(200us);
        is_busy = false;
    }

    std::atomic<bool> is_busy = false;
    bool is_open = false;
    int faults = 0;
};

// Each of its tasks submits the next, until it is stopped.
struct Relay {
    void start() {
        is_running = true;
        queue = tenon::Runtime::current().global_queue();
        if (from_thread)
            std::thread([this] { step(); }).join();
        else
            step();
    }
    void stop() { is_running = false; }
    void step() {
        if (!is_running) return;
        if (++steps == 20) note("relaying");
        queue.async([this] { step(); });
    }

    std::atomic<bool> is_running = false;
    bool from_thread = false;
    int steps = 0;
    tenon::Queue queue;
};

// It makes its handlers in its start hook, and drops them in its stop hook.
struct Listener {
    void start() {
        source = tenon::Source::signal(tenon::Runtime::current().global_queue(), SIGUSR2);
        source.on_event([this] { note("signalled"), ++signals; });
        source.activate();
        timer = tenon::Source::timer(tenon::Runtime::current().global_queue(), 1ms, 1ms);
        timer.on_event([] { note("beat"); });
        timer.activate();
        if (speaker) ear = speaker.connect<Said>([this] { std::atomic_ref(heard).fetch_add(1); });
    }
    void stop() { source = {}, timer = {}, ear = {}; }
    void restore(tenon::Saved&) const { note("restore"); }

    tenon::Ref<> speaker;
    int signals = 0;
    std::int64_t heard = 0;
    tenon::Source source;
    tenon::Source timer;
    tenon::Connection ear;
};

// It has a timer and delayed calls, and no hooks.
struct Sensor {
    Sensor() {
        timer.on_event<&Sensor::tick>();
        timer.activate();
    }
    void tick() const { note("tick"); }
    void retry() const { note("retry"); }
    void secret() const {}
    void retry_on(const tenon::Queue& queue) const { queue.after<&Sensor::retry>(0s); }
    void retry_secretly(const tenon::Queue& queue) const { queue.after<&Sensor::secret>(0s); }

    tenon::Source timer =
        tenon::Source::timer(tenon::Runtime::current().global_queue(), 150ms, 150ms);

    TENON_STATE(TENON_FRESH(timer));
};

// It makes its timer on request, and keeps it in a stored property.
struct Alarm {
    void arm(const tenon::Queue& queue) {
        timer = tenon::Source::timer(queue, 1ms, 1ms);
        timer.on_event<&Alarm::ring>();
        timer.activate();
    }
    void ring() const { note("ring"); }

    tenon::Source timer;
};

// Version 1 plays for ever, and version 2 ends after three frames.
struct Game {
    bool frame() {
        if (++own_frames <= 3) std::cout << "frame of version " << VERSION << '\n' << std::flush;
        std::this_thread::sleep_for(30ms);
        ++frames;
        return VERSION == 1 || own_frames < 3;
    }

    int own_frames = 0;
    int frames = 0;
};

} // namespace

TENON_PLUGIN("daemon", VERSION == 1 ? "1" : "2");
TENON_CLEANS_UP();
TENON_EXPORT(tenon::type<Log>("daemon.Log")
                 .method<&Log::write>("write")
                 .method<&Log::buffer>("buffer")
                 .method<&Log::say>("say")
                 .method<&Log::run>("run")
                 .method<&Log::version>("version")
                 .property<&Log::written>("written")
                 .property<&Log::lost>("lost")
                 .property<&Log::on_start>("on_start")
                 .property<&Log::on_stop>("on_stop")
                 .property<&Log::on_restore>("on_restore")
                 .property<&Log::peer>("peer")
                 .signal<Said>()
                 .on_start<&Log::start>()
                 .on_stop<&Log::stop>()
                 .on_restore<&Log::restore>()
                 .reloadable());
TENON_EXPORT(tenon::type<Spinner>("daemon.Spinner")
                 .method<&Spinner::bump>("bump")
                 .method<&Spinner::serve>("serve")
                 .property<&Spinner::kind>("kind")
                 .property<&Spinner::method>("method")
                 .on_start<&Spinner::start>()
                 .on_stop<&Spinner::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Clerk>("daemon.Clerk")
                 .method<&Clerk::ask>("ask")
                 .on_start<&Clerk::start>()
                 .on_stop<&Clerk::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Owner>("daemon.Owner")
                 .on_start<&Owner::start>()
                 .on_stop<&Owner::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Chimes>("daemon.Chimes")
                 .method<&Chimes::ding>("ding")
                 .method<&Chimes::dong>("dong")
                 .method<&Chimes::ding_later>("ding_later")
                 .method<&Chimes::merge>("merge")
                 .property<&Chimes::queue>("queue")
                 .on_start<&Chimes::start>()
                 .on_stop<&Chimes::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Poster>("daemon.Poster")
                 .property<&Poster::queue>("queue")
                 .property<&Poster::syncs>("syncs")
                 .property<&Poster::posted>("posted")
                 .property<&Poster::done>("done")
                 .on_start<&Poster::start>()
                 .on_stop<&Poster::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Sink>("daemon.Sink")
                 .method<&Sink::put>("put")
                 .property<&Sink::faults>("faults")
                 .on_start<&Sink::start>()
                 .on_stop<&Sink::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Relay>("daemon.Relay")
                 .property<&Relay::from_thread>("from_thread")
                 .on_start<&Relay::start>()
                 .on_stop<&Relay::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Listener>("daemon.Listener")
                 .property<&Listener::signals>("signals")
                 .property<&Listener::heard>("heard")
                 .property<&Listener::speaker>("speaker")
                 .on_start<&Listener::start>()
                 .on_stop<&Listener::stop>()
                 .on_restore<&Listener::restore>()
                 .reloadable());
TENON_EXPORT(tenon::type<Sensor>("daemon.Sensor")
                 .method<&Sensor::tick>("on_tick")
                 .method<&Sensor::retry>("retry")
                 .method<&Sensor::retry_on>("retry_on")
                 .method<&Sensor::retry_secretly>("retry_secretly")
                 .reloadable());
TENON_EXPORT(tenon::type<Alarm>("daemon.Alarm")
                 .method<&Alarm::arm>("arm")
                 .method<&Alarm::ring>("ring")
                 .property<&Alarm::timer>("timer")
                 .reloadable());
TENON_EXPORT(tenon::type<Game>("daemon.Game")
                 .method<&Game::frame>("frame")
                 .property<&Game::frames>("frames")
                 .reloadable());
