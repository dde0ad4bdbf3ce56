// A plugin that leaves work on its host's queues.
#include <atomic>

#include <thread>

#include <tenon/tenon.hpp>

namespace {

using namespace std::chrono_literals;
using Report = tenon::Function<void(int)>;

struct Pump {
    // Each task counts in this object, and reports the version that ran it.
    void push(const tenon::Queue& queue, int tasks, const Report& report) {
        for (int i = 0; i < tasks; ++i)
            queue.async([this, report] {
                count += tenon::self() ? 1 : 0;
                report(VERSION);
            });
    }
    void push_detached(const tenon::Queue& queue) {
        queue.async([] { throw std::runtime_error("from the plugin"); });
    }

    tenon::Source start_timer(const tenon::Queue& queue, const Report& report) {
        tenon::Source timer = tenon::Source::timer(queue, 0s, 1ms, "flush");
        timer.on_event([report] { report(VERSION); });
        timer.activate();
        return timer;
    }

    void mark(const tenon::Queue& queue) {
        static const tenon::QueueLocal<std::string> local;
        local.set(queue, "marked");
        queue.set_context(this);
        queue.set_finaliser([](void*) noexcept {});
    }

    int version() const { return VERSION; }

    int count = 0;
};

// Its tasks outlast the host's main function.
struct Tripwire {
    ~Tripwire() {
        if (is_in_use) std::abort();
        is_destroyed = true;
    }
    std::atomic<bool> is_in_use = false;
    std::atomic<bool> is_destroyed = false;
} tripwire;

struct Restless {
    void doze(const tenon::Queue& queue, const tenon::Semaphore& started) {
        queue.async([started] {
            std::this_thread::sleep_for(50ms);
            tripwire.is_in_use = true;
            started.signal();
            std::this_thread::sleep_for(50ms);
            tripwire.is_in_use = false;
        });
    }
    void start(const tenon::Queue& queue) {
        if (tripwire.is_destroyed) std::abort();
        queue.async([this, queue] { start(queue); });
    }
};

} // namespace

TENON_PLUGIN("pump", VERSION == 1 ? "1" : "2");
TENON_EXPORT(tenon::type<Pump>("test.Pump")
                 .method<&Pump::push>("push")
                 .method<&Pump::push_detached>("push_detached")
                 .method<&Pump::start_timer>("start_timer")
                 .method<&Pump::mark>("mark")
                 .method<&Pump::version>("version")
                 .property<&Pump::count>("count")
                 .reloadable());
TENON_EXPORT(tenon::type<Restless>("test.Restless")
                 .method<&Restless::start>("start")
                 .method<&Restless::doze>("doze"));
