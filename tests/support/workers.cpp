#include "support/workers.hpp"

#include <stdexcept>

namespace test {
namespace {

WithWorkers* fixture = nullptr;

struct HostProbe : Probe {
    void event(std::string_view what, Bumper bumper) override {
        fixture->events.emplace_back(what);
        if (fixture->listener) fixture->listener(what, bumper);
    }
};

} // namespace

TENON_EXPORT(tenon::type<HostProbe>("test.Probe").implements<Probe>());

WithWorkers::WithWorkers() : plugin(runtime.load(plugin_path("worker1"))) { fixture = this; }

WithWorkers::~WithWorkers() { // NOLINT(*-exception-escape)
    listener = nullptr;
    runtime = {};
    EXPECT_TRUE(plugin.wait_unmapped(std::chrono::seconds(0)));
    EXPECT_EQ(mapped_copies("worker"), 0U);
    fixture = nullptr;
}

void WithWorkers::on(const std::string& event, const std::function<void(const Bumper&)>& action) {
    listener = [=](std::string_view what, const Bumper& bumper) {
        if (what == event) action(bumper);
    };
}

void WithWorkers::throw_on(const std::string& event, int after_passing) {
    on(event, [=](const Bumper&) mutable {
        if (after_passing-- <= 0) throw std::runtime_error("no " + event);
    });
}

BlockedCall::BlockedCall(const tenon::Ref<Worker>& worker, std::function<void()> afterwards) {
    std::promise<void> inside;
    const std::future<void> entered = inside.get_future();
    tenon::Function<void()> work = [inside = std::move(inside), released = released_.get_future(),
                                    afterwards = std::move(afterwards)]() mutable {
        inside.set_value();
        released.wait();
        afterwards();
    };
    call_ = std::async(std::launch::async, [worker, work] { return worker->run(work); });
    entered.wait();
}

int BlockedCall::finish() {
    released_.set_value();
    return call_.get();
}

} // namespace test
