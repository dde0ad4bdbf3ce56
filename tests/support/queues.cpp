#include "support/queues.hpp"

namespace test {

Obstacle::Obstacle(const tenon::Queue& queue) {
    const auto started = std::make_shared<Mailbox<bool>>();
    queue.async([started, lifted = lifted_] {
        started->post(true);
        lifted->take();
    });
    started->take();
}

WithQueues::WithQueues() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    runtime.set_error_handler(
        [this](tn_status, std::string_view message) { errors.post(std::string(message)); });
}

// NOLINTNEXTLINE(*-exception-escape)
WithQueues::~WithQueues() { EXPECT_TRUE(errors.empty()) << errors.take(); }

void WithQueues::let_time_pass(std::chrono::milliseconds time) const {
    const tenon::Semaphore passed = runtime.semaphore();
    runtime.global_queue().after(time, [passed] { passed.signal(); });
    EXPECT_TRUE(passed.wait(patience));
}

} // namespace test
