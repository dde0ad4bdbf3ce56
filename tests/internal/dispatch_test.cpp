// Tests the parts of dispatch that the library does not export: internal reference counts,
// scheduling, disposal, the manager queue and the pool's priorities.
#include <gmock/gmock.h>

#include "dispatch/dispatcher.hpp"
#include "dispatch/main_queue.hpp"
#include "dispatch/manager.hpp"
#include "dispatch/pool/ready_work.hpp"
#include "dispatch/set_target.hpp"

namespace tenon::core {
namespace {

// A dispatch object that has work whenever a test says so. It uses the class of semaphores.
class Probed final : public Dispatchable {
public:
    static constexpr BuiltIn built_in = BuiltIn::Semaphore;

    explicit Probed(std::string* log) noexcept
        : Dispatchable(true, TN_PRIORITY_NORMAL), log_(log) {}
    ~Probed() override { *log_ += "dispose "; }

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_SEMAPHORE; }
    const char* kind_name() const noexcept override { return "probed"; }

    void wake_with(bool has_work) {
        ObjectLock locked(lock);
        has_work_ = has_work;
        wake(locked);
    }

private:
    bool can_run() noexcept override { return has_work_; }
    void wake(ObjectLock& locked) noexcept override TENON_REQUIRES(lock) {
        schedule_if_ready<Dispatchable>(*this, locked);
    }
    void run_work(ObjectLock&) noexcept override {
        *log_ += "invoke ";
        has_work_ = false;
    }

    std::string* log_;
    bool has_work_ = false;
};

class Internals : public testing::Test {
public:
    Internals() {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        tn_runtime_new(&runtime, nullptr);
        main = Dispatcher::of(runtime).main_queue();
        object = Dispatcher::of(runtime).make<Probed>(&log);
        set_target(*object, main.get());
    }
    ~Internals() override {
        object = {};
        main = {};
        tn_runtime_close(runtime);
        tn_runtime_release(runtime);
    }

    std::string counts() const { return object->describe().substr(object->describe().find('(')); }
    bool drain() const { return MainQueue::of(&main->header()).drain({}); }

    std::string log;
    tn_runtime* runtime = nullptr;
    ExternalRef<Queue> main;
    ExternalRef<Probed> object;
};

TEST_F(Internals, ExternalReferencesTogetherHoldOneInternal) {
    ExternalRef<Probed> second(object.get());
    SharedPtr<Probed> internal(object.get());
    EXPECT_EQ(counts(), "(external 2, internal 2)");
    object = {};
    second = {};
    EXPECT_THAT(internal->describe(), testing::EndsWith("(external 0, internal 1)"));
    EXPECT_EQ(log, "");
    internal = {};
    EXPECT_EQ(log, "dispose ");
}

TEST_F(Internals, WakingEnqueuesOnlyWhatProbesTrueIsNotSuspendedAndIsNotEnqueued) {
    object->wake_with(false);
    EXPECT_FALSE(drain());
    object->suspend();
    object->wake_with(true);
    EXPECT_FALSE(drain());
    object->resume();
    object->wake_with(true);
    EXPECT_EQ(counts(), "(external 1, internal 2)");
    object = {};
    EXPECT_TRUE(drain());
    EXPECT_EQ(log, "invoke dispose ");
    EXPECT_FALSE(drain());
}

TEST_F(Internals, InternalCountMayNotReachZeroWhileEnqueuedOrReferenced) {
    EXPECT_DEATH(object->release(), "zero while it had external references");
    object->wake_with(true);
    EXPECT_DEATH((object->release(), object->release()), "zero while it was enqueued");
    drain();
}

TEST_F(Internals, InternalCountMayNotRiseFromZeroOrFallBelowIt) {
    // During an object's destructor, its count is zero and its memory is still valid.
    struct Misused final : Dispatchable {
        explicit Misused(void (Dispatchable::*step)() noexcept) noexcept
            : Dispatchable(true, TN_PRIORITY_NORMAL), misuse(step) {}
        ~Misused() override { (this->*misuse)(); }
        tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_SEMAPHORE; }
        const char* kind_name() const noexcept override { return "misused"; }

        void (Dispatchable::*misuse)() noexcept;
    };
    const auto dispose_with = [&](void (Dispatchable::*step)() noexcept) {
        new (object.get()) Misused(step);
        object = {};
    };
    EXPECT_DEATH(dispose_with(&Dispatchable::retain), "raised from zero");
    EXPECT_DEATH(dispose_with(&Dispatchable::release), "fell below zero");
}

TEST_F(Internals, ManagerQueueIsOneSerialImmortalQueue) {
    Queue& queue = manager_queue();
    EXPECT_EQ(queue.type_code(), TN_DISPATCH_MANAGER_QUEUE);
    EXPECT_THAT(queue.describe(), testing::MatchesRegex("manager queue at .*immortal.*"));
    queue.suspend();
    const ManagerLock manager_lock;
    EXPECT_FALSE(queue.try_borrow());
}

TEST(PoolPriorities, FavourHigherPrioritiesWithoutStarvingLowerOnes) {
    ReadyWork ready;
    struct Item : Work {
        Item() : Work(Kind::Task) {}
    };
    std::vector<Item> work(300);
    for (std::size_t i = 0; i < work.size(); ++i)
        ready.push(work[i], static_cast<tn_priority>(static_cast<int>(i / 100) - 1));
    std::array<int, 3> turns{};
    for (int i = 0; i < 64; ++i)
        ++turns[static_cast<std::size_t>(static_cast<Item*>(ready.pop()) - work.data()) / 100];
    EXPECT_THAT(turns, testing::ElementsAre(4, 16, 44));
}

} // namespace
} // namespace tenon::core
