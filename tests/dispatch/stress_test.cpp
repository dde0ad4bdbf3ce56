// Random trees of queues, changed by several threads while their tasks run.
#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "support/queues.hpp"

namespace test {
namespace {

constexpr std::size_t stress_threads = 3;
constexpr std::size_t stress_slots = 12;
constexpr std::size_t stress_steps = 1500;

// What one queue's tasks have seen. ThreadSanitizer checks that the plain fields are excluded.
struct Logbook {
    bool is_serial = true;
    std::atomic<int> inside = 0;
    std::atomic<std::size_t> disposals = 0;
    std::array<std::size_t, stress_threads> last_exclusive{}; // The step, by submitter.
    std::array<std::atomic<std::size_t>, stress_threads> finished{};
    std::array<std::size_t, stress_threads> submitted{};
};

class Storm {
public:
    explicit Storm(const tenon::Runtime& runtime) : runtime_(runtime), group_(runtime.group()) {
        std::mt19937 random(0); // NOLINT(*-msc51-cpp)
        for (std::size_t i = 0; i < stress_slots; ++i) replace(i, random);
    }

    void blow(std::size_t thread, std::uint32_t seed) {
        std::mt19937 random(seed);
        std::vector<tenon::Suspension> paused;
        for (std::size_t step = 1; step <= stress_steps; ++step) {
            const std::size_t index = random() % stress_slots;
            const Slot slot = pick(index);
            const std::size_t action = random() % 100;
            if (action < 65) {
                group_.async(slot.queue, task(slot, thread, step, false));
            } else if (action < 73) {
                slot.queue.barrier_async(
                    [run = task(slot, thread, step, true), ticket = group_.enter()] { run(); });
            } else if (action < 78) {
                paused.push_back(slot.queue.suspend());
            } else if (action < 86) {
                paused.clear(); // It might otherwise wait for its own suspension.
                if (action < 82) slot.queue.sync(task(slot, thread, step, false));
                if (action == 82) slot.queue.barrier_sync(task(slot, thread, step, true));
            } else if (action < 96) { // A cycle is refused.
                tn_object_set_queue(
                    slot.queue.handle(),
                    action < 88 ? nullptr : pick(random() % stress_slots).queue.handle(), nullptr);
            } else {
                replace(index, random);
            }
        }
    }

    void finish() {
        slots_ = {};
        ASSERT_TRUE(group_.wait(patience)); // That includes every queue's disposal.
        for (const Logbook& each : ledgers_) EXPECT_EQ(each.disposals, 1);
        EXPECT_EQ(runs_, expected_);
    }

private:
    struct Slot {
        tenon::Queue queue;
        Logbook* ledger = nullptr;
    };

    Slot pick(std::size_t index) {
        const std::lock_guard lock(mutex_);
        return slots_[index];
    }

    void replace(std::size_t index, std::mt19937& random) {
        struct Farewell {
            Logbook& ledger;
            tenon::Group::Ticket ticket;
        };
        const bool concurrent = random() % 3 == 0;
        Slot made{runtime_.queue(
            "", {concurrent, static_cast<tenon::Priority>(static_cast<int>(random() % 3) - 1)})};
        const std::lock_guard lock(mutex_);
        made.ledger = &ledgers_.emplace_back();
        made.ledger->is_serial = !concurrent;
        made.queue.set_context(new Farewell{*made.ledger, group_.enter()});
        made.queue.set_finaliser([](void* context) noexcept {
            ++std::unique_ptr<Farewell>(static_cast<Farewell*>(context))->ledger.disposals;
        });
        std::swap(made, slots_[index]);
    }

    std::function<void()> task(const Slot& slot, std::size_t thread, std::size_t step,
                               bool is_barrier) {
        Logbook& ledger = *slot.ledger;
        expected_[thread][step] = 1;
        return [=, this, &ledger, earlier = ledger.submitted[thread]++] {
            const int others = ledger.inside++;
            ++runs_[thread][step];
            EXPECT_EQ(ledger.disposals, 0);
            EXPECT_LT(ledger.last_exclusive[thread], step);
            if (step % 16 == 0) std::this_thread::yield();
            if (ledger.is_serial || is_barrier) {
                EXPECT_EQ(others + ledger.inside, 1);
                EXPECT_EQ(ledger.finished[thread], earlier);
                ledger.last_exclusive[thread] = step;
            }
            ++ledger.finished[thread];
            --ledger.inside;
        };
    }

    using Counts = std::array<std::array<int, stress_steps + 1>, stress_threads>;

    const tenon::Runtime& runtime_;
    const tenon::Group group_;
    std::mutex mutex_;
    std::deque<Logbook> ledgers_;
    std::array<Slot, stress_slots> slots_;
    Counts expected_{};
    Counts runs_{};
};

using DispatchStress = WithQueues;

TEST_F(DispatchStress, EachTaskRunsOnceAndSerialOrderHolds) {
    // Zero unless --gtest_random_seed asks for another storm.
    const auto first_seed =
        static_cast<std::uint32_t>(20261226 + 1000 * GTEST_FLAG_GET(random_seed));
    for (std::uint32_t seed = first_seed; seed < first_seed + 60 && !HasFailure();
         seed += stress_threads) {
        SCOPED_TRACE(seed);
        Storm storm(runtime);
        {
            std::array<std::jthread, stress_threads> threads;
            for (std::uint32_t i = 0; i < stress_threads; ++i)
                threads[i] = std::jthread([&, i] { storm.blow(i, seed + i); });
        }
        storm.finish();
    }
}

} // namespace
} // namespace test
