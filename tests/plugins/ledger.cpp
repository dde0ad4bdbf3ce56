// Counts in every way that a reload could lose.
#include <atomic>

#include <tenon/tenon.hpp>

namespace {

using Paid = tenon::Signal<"paid", void()>;

struct Ledger {
    void connect() const { tenon::self().connect("paid", tenon::self(), "add").detach(); }
    void start() {
        using namespace std::chrono_literals;
        listening = tenon::self().connect<Paid>([this] { ++heard; });
        timer = tenon::Source::timer(tenon::Runtime::current().global_queue(), 1ms, 5ms);
        timer.on_event([this] { ++heard; });
        timer.activate();
        if (std::exchange(is_started, true)) std::abort();
    }
    void stop() {
        listening = {};
        timer = {};
        if (!std::exchange(is_started, false)) std::abort();
    }
    void save(tenon::Saved& saved) const { saved.put("queued", queued.load()); }
    void restore(tenon::Saved& saved) { queued = saved.take<std::int64_t>("queued").value_or(-1); }

    void add() { std::atomic_ref(direct).fetch_add(1); }
    void add_to(const tenon::Ref<>& other) const { other.call("add"); }
    void add_by_signal() const { tenon::emit<Paid>(); }
    void add_later(const tenon::Queue& queue, const tenon::Function<void()>& receipt) {
        queue.async([this, receipt] { ++queued; });
    }
    std::int64_t total() { return std::atomic_ref(direct).load() + queued; }

    std::array<char, VERSION == 1 ? 1 : 300> padding{};
    std::int64_t direct = 0;
    std::atomic<std::int64_t> queued = 0;
    std::atomic<int> heard = 0;
    bool is_started = false;
    tenon::Connection listening;
    tenon::Source timer;
};

} // namespace

TENON_PLUGIN("ledger?", VERSION == 1 ? "1" : "2");
TENON_EXPORT(tenon::type<Ledger>("test.Ledger")
                 .property<&Ledger::direct>("direct")
                 .signal<Paid>()
                 .method<&Ledger::add>("add")
                 .method<&Ledger::add_to>("add_to")
                 .method<&Ledger::add_by_signal>("add_by_signal")
                 .method<&Ledger::add_later>("add_later")
                 .method<&Ledger::total>("total")
                 .on_post_init<&Ledger::connect>()
                 .on_start<&Ledger::start>()
                 .on_stop<&Ledger::stop>()
                 .on_save<&Ledger::save>()
                 .on_restore<&Ledger::restore>()
                 .reloadable());
