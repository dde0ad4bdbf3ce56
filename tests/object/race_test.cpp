// These are at their strongest under ThreadSanitizer.
#include <atomic>
#include <barrier>
#include <memory>
#include <thread>

#include "support/types.hpp"

namespace test {
namespace {

using Races = WithRuntime;

template <class... Work> void together(Work... work) {
    const std::jthread threads[] = {std::jthread(work)...};
}

TEST_F(Races, RegistrationAndLookup) {
    constexpr int count = 300;
    const auto name = [](int i) { return "t.Raced" + std::to_string(i); };
    std::atomic<int> registered = 0;
    const auto write = [&] {
        for (int i = 0; i < count; ++i) {
            const std::string own = name(i);
            const std::string base = i == 0 ? TN_TYPE_OBJECT : name(i / 2);
            const std::vector<tn_member> members = {parent(base.c_str())};
            const tn_type_desc desc = describe(own.c_str(), members);
            if (tn_runtime_add_type(runtime.handle(), nullptr, &desc, nullptr, nullptr) == TN_OK)
                ++registered;
        }
    };
    const auto read = [&] {
        for (int i = 0; i < count; ++i) {
            while (!runtime.try_type(name(i))) std::this_thread::yield();
            EXPECT_TRUE(runtime.create(name(i)).is(runtime.type(name(i / 2))));
            EXPECT_GT(runtime.types(name(0)).size(), static_cast<std::size_t>(i));
        }
    };
    together(write, write, read, read);
    EXPECT_EQ(registered, count);
}

TEST_F(Races, ALateInterfaceAndTheFirstUseOfADescendant) {
    for (int round = 0; round < 200; ++round) {
        const std::string base = "t.Base" + std::to_string(round);
        const tenon::Type type = add(base);
        const tenon::Type child = add(base + "child", {parent(base.c_str())});
        const std::vector<tn_member> members = {
            interface("I"), code(TN_MEMBER_METHOD, [](void*) { return 1; }, "one", "i32()")};
        const tn_type_desc desc = describe("", members);
        together([&] { ok(tn_type_add_interface, type.handle(), nullptr, &desc); },
                 [&] {
                     const tenon::Ref<> object = child.create();
                     while (!object.is("I")) std::this_thread::yield();
                     EXPECT_EQ(object.call("one").as<int>(), 1);
                 });
    }
}

struct Mortal {
    ~Mortal() {
        alive = false;
        ++deaths;
    }

    bool alive = true;
    static inline std::atomic<int> deaths = 0;
};

TEST_F(Races, WeakUpgradeAndLastRelease) {
    constexpr int rounds = 3000;
    const tenon::Type type =
        runtime.add_type(tenon::type<Mortal>("t.Mortal").property<&Mortal::alive>("alive"));
    Mortal::deaths = 0;
    std::atomic<int> callbacks = 0;
    tenon::Weak<> weak;
    std::barrier step(3);
    const auto upgrade = [&] {
        for (int i = 0; i < rounds; ++i) {
            step.arrive_and_wait();
            for (int tries = 0; tries < 20; ++tries) {
                const tenon::Ref<> strong = weak.lock();
                EXPECT_TRUE(!strong || strong.get<bool>("alive"));
            }
            step.arrive_and_wait();
        }
    };
    together(upgrade, upgrade, [&] {
        for (int i = 0; i < rounds; ++i) {
            tenon::Ref<> object = type.create();
            object.connect<tenon::Destroyed>([&] { ++callbacks; }).detach();
            weak = object;
            step.arrive_and_wait();
            object.reset();
            step.arrive_and_wait();
            EXPECT_FALSE(weak.lock());
        }
    });
    EXPECT_EQ(Mortal::deaths, rounds);
    EXPECT_EQ(callbacks, rounds);
}

TEST_F(Races, EmitAndDisconnect) {
    using Beat = tenon::Signal<"beat", void()>;
    const auto heart = runtime.add_type(tenon::type<Mortal>("t.Heart").signal<Beat>()).create();
    const auto token = std::make_shared<int>();
    std::atomic<int> beats = 0;
    std::atomic<int> steady = 0;
    std::atomic<int> connecting = 2;
    const tenon::Connection lasting = heart.connect<Beat>([&] { ++steady; });
    const auto emit = [&] {
        for (; connecting > 0; ++beats) heart.emit<Beat>();
    };
    const auto churn = [&] {
        for (int i = 0; i < 1000; ++i) {
            auto payload = std::make_unique<Mortal>();
            const tenon::Connection brief = heart.connect<Beat>(
                [token, payload = std::move(payload)] { EXPECT_TRUE(payload->alive); },
                {.after = i % 4 == 0});
            heart.emit<Beat>();
            ++beats;
        }
        --connecting;
    };
    together(emit, emit, churn, churn);
    EXPECT_EQ(steady, beats) << "a lasting handler hears each emission once";
    EXPECT_EQ(token.use_count(), 1) << "every handler has been released";
}

TEST_F(Races, DisconnectAndTheEmittersDeath) {
    const auto token = std::make_shared<int>();
    for (int i = 0; i < 500; ++i) {
        tenon::Ref<> object = runtime.create(TN_TYPE_OBJECT);
        tenon::Connection connections[] = {
            object.connect<tenon::Destroyed>([token] {}),
            object.connect<tenon::Notify>([token](std::string_view) {})};
        together([&] { object.reset(); },
                 [&] {
                     for (tenon::Connection& each : connections) each.disconnect();
                 });
        ASSERT_EQ(token.use_count(), 1);
    }
}

} // namespace
} // namespace test
