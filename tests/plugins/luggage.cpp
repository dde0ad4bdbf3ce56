// One small type for each thing that a reload must carry, whether or not the plugin is isolated.
#include <atomic>
#include <csignal>
#include <stdexcept>
#include <thread>

#include <tenon/tenon.hpp>

namespace {

using namespace std::chrono_literals;
using Ping = tenon::Signal<"ping", void()>;

tenon::Queue main_queue() { return tenon::Runtime::current().main_queue(); }

// Its restore and start hooks look at another object.
struct Neighbour {
    void restore(tenon::Saved& saved) {
        secret = saved.take<int>("secret").value_or(0);
        if (!other) return;
        restored = std::to_string(other.get<int>("value")) + ' ' +
                   std::to_string(other.resolve("peer").get<int>("value")) + ' ' +
                   other.call("describe").as<std::string>();
    }
    void save(tenon::Saved& saved) const { saved.put("secret", secret); }
    void start() {
        is_up = true;
        if (other) started = other.call("describe").as<std::string>();
    }
    void stop() { is_up = false; }
    void check(const tenon::Ref<>&) const {
        if (is_locked) throw std::runtime_error("it is locked");
    }
    void look_at(tenon::Ref<> object) { other = std::move(object); }
    void confide(int number) { secret = number; }
    std::string describe() const { return (is_up ? "up " : "down ") + std::to_string(secret); }

    tenon::Ref<> other;
    int value = 0;
    int secret = 0;
    bool is_up = false;
    bool is_locked = false;
    std::string restored;
    std::string started;
    TENON_STATE(other, value, TENON_FRESH(secret), is_up, is_locked, restored, started);
};

// Each object uses its source in one way, which a method chooses.
struct Listener {
    void use_data() { listen(tenon::Source::data(main_queue())); }
    void use_signal() { listen(tenon::Source::signal(main_queue(), SIGUSR2)); }
    void use_timer() { listen(tenon::Source::timer(main_queue(), 1ms, 1ms)); }
    void listen(tenon::Source made) {
        source = std::move(made);
        source.on_event<&Listener::hit>();
        source.activate();
    }
    void merge(std::uint64_t data) const { source.merge(data); }
    void hit(std::uint64_t data) { total += data; }
    void delay(int calls) {
        for (int i = 0; i < calls; ++i) main_queue().after<&Listener::hit>(1000s);
    }
    void start() { suspension = {}; }
    void stop() {
        if (source) suspension = source.suspend();
    }

    tenon::Source source = tenon::Source::data(main_queue());
    tenon::Suspension suspension;
    std::uint64_t total = 0;
    TENON_STATE(source, TENON_FRESH(suspension), total);
};

struct Worker {
    void work(int milliseconds) {
        queue.async([this, milliseconds] {
            std::this_thread::sleep_for(milliseconds * 1ms);
            ++done;
        });
    }
    int count() const { return done; }
    void start() { suspension = {}; }
    void stop() { suspension = queue.suspend(); }

    tenon::Queue queue = tenon::Runtime::current().queue("luggage");
    tenon::Suspension suspension;
    std::atomic<int> done = 0;
    TENON_STATE(queue, TENON_FRESH(suspension), done);
};

// Its timer fires at once, and then not for an hour.
struct Hourly {
    void start() {
        timer = tenon::Source::timer(main_queue(), 0s, 1h);
        timer.on_event<&Hourly::ring>();
        timer.activate();
    }
    void stop() { timer = {}; }
    void ring() { ++rings; }

    tenon::Source timer;
    int rings = 0;
    TENON_STATE(timer, rings);
};

tenon::Connection static_connection;
tenon::Type static_type;
TENON_STATIC(static_connection, static_type);

struct Echo {
    void connect() { static_connection = tenon::self().connect<Ping>(tenon::self(), "hear"); }
    void disconnect() { static_connection.disconnect(); }
    void remember_type() { static_type = tenon::Runtime::current().type("luggage.Echo"); }
    void hear() { ++heard; }

    int heard = 0;
};

struct Maker {
    void choose(const std::string& name) { product = tenon::Runtime::current().type(name); }

    tenon::Type product = tenon::Runtime::current().type("luggage.Echo");
    TENON_STATE(product);
};

} // namespace

TENON_PLUGIN("luggage", "1.0");
TENON_EXPORT(tenon::type<Neighbour>("luggage.Neighbour")
                 .method<&Neighbour::look_at>("look_at")
                 .method<&Neighbour::confide>("confide")
                 .method<&Neighbour::describe>("describe")
                 .property<&Neighbour::value>("value")
                 .property<&Neighbour::is_locked>("is_locked")
                 .property<&Neighbour::restored>("restored")
                 .property<&Neighbour::started>("started")
                 .link("peer", "tenon.Object")
                 .link_check<&Neighbour::check>()
                 .on_save<&Neighbour::save>()
                 .on_restore<&Neighbour::restore>()
                 .on_start<&Neighbour::start>()
                 .on_stop<&Neighbour::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Listener>("luggage.Listener")
                 .method<&Listener::use_data>("use_data")
                 .method<&Listener::use_signal>("use_signal")
                 .method<&Listener::use_timer>("use_timer")
                 .method<&Listener::merge>("merge")
                 .method<&Listener::hit>("hit")
                 .method<&Listener::delay>("delay")
                 .property<&Listener::total>("total")
                 .on_start<&Listener::start>()
                 .on_stop<&Listener::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Worker>("luggage.Worker")
                 .method<&Worker::work>("work")
                 .property<&Worker::count>("done")
                 .on_start<&Worker::start>()
                 .on_stop<&Worker::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Hourly>("luggage.Hourly")
                 .method<&Hourly::ring>("ring")
                 .property<&Hourly::rings>("rings")
                 .on_start<&Hourly::start>()
                 .on_stop<&Hourly::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Echo>("luggage.Echo")
                 .method<&Echo::connect>("connect")
                 .method<&Echo::disconnect>("disconnect")
                 .method<&Echo::remember_type>("remember_type")
                 .method<&Echo::hear>("hear")
                 .property<&Echo::heard>("heard")
                 .signal<Ping>()
                 .reloadable());
TENON_EXPORT(TENON_TYPE(Maker, "luggage.Maker", choose));
