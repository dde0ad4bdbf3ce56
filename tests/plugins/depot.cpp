// Ordinary classes, before and after their author's edits. A reload looks only at the types that
// have objects, so the edits that must be refused can stand beside those that must work.
#include "depot.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

namespace depot {
namespace {

template <class Old, class New> using Edited = std::conditional_t<VERSION == 1, Old, New>;

// Only the first version starts with `value`, so the second can have it only if it was carried.
constexpr int at_first(int value) { return VERSION == 1 ? value : 0; }

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// These types serve the tests of interfaces.

struct Clerk : Desk, Hatch {
    Order doubled(const Order& order) const override {
        Order copy = order;
        copy.count *= 2;
        return copy;
    }
    std::string describe(const Order& order) const override {
        return std::to_string(order.count) + ' ' + order.item +
               (order.mode == Mode::Stop ? " stopped" : " moving") + " in " +
               std::to_string(VERSION);
    }
    Order draft(const std::string& mode) const override {
        Order order;
        order.item = "draft";
        order.count = 1;
        order.mode = tenon::Value::parse<Mode>(mode);
#if VERSION == 2
        order.rush = 5;
#endif
        return order;
    }
    std::uintptr_t address_of_label(const Label& label) const override { return address(&label); }
    std::uintptr_t address_of_order(const Order& order) const override { return address(&order); }
    std::string accept(const Parcel& parcel) const override { return parcel.item; }
};

struct Board {
    void post(const std::string& mode) { order = Clerk().draft(mode); }
    void announce() const { tenon::emit<Ordered>(order); }
    std::string revise(const tenon::Function<Order(const Order&)>& change) const {
        return Clerk().describe(change(order));
    }
    void deliver(const tenon::Function<void(const Parcel&)>& receive) const { receive(parcel); }

    Order order;
    Parcel parcel;
};

// These types are edited in ways that a reload follows unasked.

#if VERSION == 1
struct Halt {
    std::int16_t minutes = 0;
    std::vector<int> doors;
};
struct Route {
    std::string driver;
    std::vector<Halt> halts;
};
#else
struct Halt {
    std::set<std::int64_t> doors;
    double toll = 2.5;
    std::int64_t minutes = 0;
};
struct Route {
    std::deque<Halt> halts;
    std::string driver;
};
#endif

class Fleet {
public:
    void add(const std::string& name, std::int16_t minutes) {
        const std::lock_guard lock(mutex_);
        routes_[name].driver = "Ada";
        Halt& halt = routes_[name].halts.emplace_back();
        halt.minutes = minutes;
        halt.doors = {3, 1};
        ++added_;
        ++scratch_;
        changed_.notify_all();
    }
    std::uintptr_t load_cargo(std::size_t size) {
        cargo_.resize(size, 0.5);
        return address(cargo_.data());
    }
    int scratch() const { return scratch_; }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<Edited<int, std::int64_t>> added_ = 0;
    int scratch_ = 0;
#if VERSION == 1
    std::map<std::string, Route> routes_;
    std::vector<double> cargo_;
    int gain_ = 1;
    TENON_STATE(mutex_, changed_, added_, TENON_FRESH(scratch_), routes_, cargo_, gain_);
#else
    int gain_ = 2;
    int limit_ = 9;
    std::vector<double> cargo_;
    std::unordered_map<std::string, Route> routes_;
    TENON_STATE(mutex_, changed_, added_, TENON_FRESH(scratch_), gain_, limit_, cargo_, routes_);
#endif
};

struct Tuner {
    int gain = VERSION;
    int bias = 4;
};

#if VERSION == 1
enum class Gear { Idle, Stop };
TENON_ENUM(Gear, "depot.Gear", Idle, Stop);
#else
enum class Gear { Idle, Reverse, Stop };
TENON_ENUM(Gear, "depot.Gear", Idle, Reverse, Stop);
#endif

struct Drive {
    bool is_halted() const { return gear == Gear::Stop && mode == Mode::Stop; }
    void restore(tenon::Saved& saved) { gear = saved.take<Gear>("gear").value_or(gear); }

    Gear gear{};
    Mode mode{};
};

using Rung = tenon::Signal<"rung", void()>;

// None of its members is a stored property.
struct Filter {
    void prepare() {
        table = {1, 2, 3};
        connection = tenon::self().connect("rung", tenon::self(), "hear");
        queue = tenon::Runtime::current().queue("filter");
    }
    void follow(tenon::Ref<> other) { leader = std::move(other); }
    void hear() { window.push_back(VERSION); }
    int get_gain() const { return gain; }
    void set_gain(int value) { gain = value; }

    std::deque<double> window;
    std::vector<int> table;
    int gain = 1;
    tenon::Ref<> leader;
    tenon::Connection connection;
    tenon::Queue queue;
};

class Vehicle {
    Edited<int, double> miles_ = at_first(120);
    TENON_STATE(miles_);
};

struct Cache {
    int hits = at_first(8);
};

class Truck : public Vehicle, public Cache {
public:
    int get_hits() const { return hits; }

private:
    int axles_ = at_first(3);
    TENON_STATE(TENON_BASE(Vehicle), TENON_FRESH_BASE(Cache), axles_);
};

// Version 2 moves a member into the base class.
#if VERSION == 1
struct Wheeled {
    int wheels = 4;
};
struct Cart : Wheeled {
    int load = 30;
    TENON_STATE(TENON_BASE(Wheeled), load);
};
#else
struct Wheeled {
    int load = 0;
    int wheels = 0;
};
struct Cart : Wheeled {
    TENON_STATE(TENON_BASE(Wheeled));
};
#endif

class Port {
public:
    Port(std::string device, int baud, int parity)
        : device_(std::move(device)), baud_(baud),
          opened_(device_ + ' ' + std::to_string(baud) + ' ' + std::to_string(parity)) {}

    void speed_up() { baud_ *= 2; }
    std::string opened() const { return opened_; }

private:
    std::string device_;
    int baud_;
    std::string opened_;
    TENON_STATE(device_, baud_, TENON_FRESH(opened_));
};

// These types are edited in ways that need a remedy. Each comes without it, and with it.

#if VERSION == 1
struct Pair {
    int left = 1;
    int right = 2;
};
using Shrunk = Pair;
using Dropped = Pair;
using Renamed = Pair;
#else
struct Shrunk {
    int left = 0;
};
struct Dropped {
    int left = 0;
    TENON_STATE(TENON_DROPPED(right));
};
struct Renamed {
    int left = 0;
    int other = 0;
    TENON_STATE(TENON_RENAMED(right, other));
};
#endif

template <class Item> struct Shelf {
    std::vector<Item> items = std::vector<Item>(at_first(1));
};

struct Narrowed {
    Edited<int, std::int8_t> level = 0;
};

struct Retyped {
    Edited<std::string, int> code{};
};

struct Refreshed {
    Edited<std::string, int> code{};
#if VERSION == 2
    TENON_STATE(TENON_FRESH(code));
#endif
};

// These types keep members.

struct Log {
    struct Close {
        void operator()(std::FILE* open) const { std::fclose(open); }
    };

    long write(const std::string& text) const {
        std::fputs(text.c_str(), file.get());
        return std::ftell(file.get());
    }

    std::unique_ptr<std::FILE, Close> file{std::tmpfile()};
    TENON_STATE(TENON_KEEP(file));
};

struct Slot {
    Edited<int, float> value = 0;
};

struct Pool {
    std::vector<Slot> slots{3};
    TENON_STATE(TENON_KEEP(slots));
};

struct Namer {
    void forget() { names.clear(); }

    std::vector<const char*> names = {"a literal, which lies in the plugin"};
    TENON_STATE(TENON_KEEP(names));
};

struct Tool {
    virtual ~Tool() = default;
};

struct Owner {
    void forget() { tool = nullptr; }

    std::unique_ptr<Tool> tool = std::make_unique<Tool>();
    TENON_STATE(TENON_KEEP(tool));
};

struct Spinner {
    ~Spinner() { join(); }

    void spin() {
        thread = std::thread([] {});
    }
    void join() {
        if (thread.joinable()) thread.join();
    }

    std::thread thread;
    TENON_STATE(thread);
};

struct FreshSpinner {
    ~FreshSpinner() { join(); }

    void spin() {
        thread = std::thread([] {});
    }
    void join() {
        if (thread.joinable()) thread.join();
    }

    std::thread thread;
    TENON_STATE(TENON_FRESH(thread));
};

// The edit leaves the size of a Scan as it is.
struct Detection {
    std::string id;
#if VERSION == 2
    double speed = 0;
#endif
    double range = 0;
};
struct Scan {
    std::vector<Detection> detections;
};
TENON_BOXED(Scan, "depot.Scan/1");

struct Radar {
    std::string ids() const {
        std::string all;
        for (const Detection& each : scan->detections)
            all += each.id + std::to_string(static_cast<int>(each.range));
        return all;
    }

    tenon::Boxed<Scan> scan{Scan{{{.id = "a", .range = 1}, {.id = "b", .range = 2}}}};
};

Edited<int, std::int64_t> last_ticket = 0;
Edited<std::vector<std::string>, std::deque<std::string>> customers;

struct Ticket {
    std::string queue_up(const std::string& name) const {
        customers.push_back(name);
        return std::to_string(number) + " after " + customers.front();
    }

    std::int64_t number = ++last_ticket;
};

TENON_STATIC(last_ticket, customers);

template <class T> constexpr auto reloadable(const char* name) {
    return tenon::type<T>(name).reloadable();
}

} // namespace
} // namespace depot

using namespace depot;

TENON_PLUGIN("depot", VERSION == 1 ? "1" : "2");
TENON_CLEANS_UP();

TENON_EXPORT(reloadable<Clerk>("depot.Clerk").implements<Desk>().implements<Hatch>());
TENON_EXPORT(tenon::type<Board>("depot.Board")
                 .property<&Board::order>("order")
                 .property<&Board::parcel>("parcel")
                 .signal<Ordered>()
                 .signal<Delivered>()
                 .method<&Board::post>("post")
                 .method<&Board::announce>("announce")
                 .method<&Board::revise>("revise")
                 .method<&Board::deliver>("deliver"));

TENON_EXPORT(reloadable<Fleet>("depot.Fleet")
                 .method<&Fleet::add>("add")
                 .method<&Fleet::load_cargo>("load_cargo")
                 .method<&Fleet::scratch>("scratch"));
TENON_EXPORT(reloadable<Tuner>("depot.Tuner"));
TENON_EXPORT(reloadable<Drive>("depot.Drive")
                 .property<&Drive::gear>("gear")
                 .property<&Drive::mode>("mode")
                 .method<&Drive::is_halted>("is_halted")
                 .on_restore<&Drive::restore>());
TENON_EXPORT(reloadable<Filter>("depot.Filter")
                 .signal<Rung>()
                 .method<&Filter::follow>("follow")
                 .method<&Filter::hear>("hear")
                 .property<&Filter::get_gain, &Filter::set_gain>("gain")
                 .on_post_init<&Filter::prepare>());
TENON_EXPORT(reloadable<Truck>("depot.Truck").method<&Truck::get_hits>("hits"));
TENON_EXPORT(reloadable<Cart>("depot.Cart"));
TENON_EXPORT(reloadable<Port>("depot.Port")
                 .constructor<std::string, int, int>("device", "baud", "parity")
                 .method<&Port::speed_up>("speed_up")
                 .method<&Port::opened>("opened"));

TENON_EXPORT(reloadable<Shrunk>("depot.Shrunk"));
TENON_EXPORT(reloadable<Dropped>("depot.Dropped"));
TENON_EXPORT(reloadable<Renamed>("depot.Renamed"));
TENON_EXPORT(reloadable<Shelf<Shrunk>>("depot.ShelfOfShrunk"));
TENON_EXPORT(reloadable<Shelf<Dropped>>("depot.ShelfOfDropped"));
TENON_EXPORT(reloadable<Shelf<Renamed>>("depot.ShelfOfRenamed"));
TENON_EXPORT(reloadable<Narrowed>("depot.Narrowed").property<&Narrowed::level>("level"));
TENON_EXPORT(reloadable<Retyped>("depot.Retyped"));
TENON_EXPORT(reloadable<Refreshed>("depot.Refreshed"));

TENON_EXPORT(reloadable<Log>("depot.Log").method<&Log::write>("write"));
TENON_EXPORT(reloadable<Pool>("depot.Pool"));
TENON_EXPORT(reloadable<Namer>("depot.Namer").method<&Namer::forget>("forget"));
TENON_EXPORT(reloadable<Owner>("depot.Owner").method<&Owner::forget>("forget"));
TENON_EXPORT(reloadable<Spinner>("depot.Spinner")
                 .method<&Spinner::spin>("spin")
                 .method<&Spinner::join>("join"));
TENON_EXPORT(reloadable<FreshSpinner>("depot.FreshSpinner").method<&FreshSpinner::spin>("spin"));
TENON_EXPORT(reloadable<Radar>("depot.Radar").method<&Radar::ids>("ids"));
TENON_EXPORT(reloadable<Ticket>("depot.Ticket").method<&Ticket::queue_up>("queue_up"));
