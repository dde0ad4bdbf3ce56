// From its second emission on, a signal with one handler and no class handler takes a way of its
// own.
#include <atomic>
#include <memory>
#include <stdexcept>
#include <thread>

#include "support/types.hpp"

namespace test {
namespace {

using Chimed = tenon::Signal<"chimed", void(int)>;
using Cracked = tenon::Signal<"cracked", void(int)>;

struct Chime {
    ~Chime() { WithRuntime::note("gone"); }
    void first(int) { WithRuntime::note("first"); }
};

struct SoleHandler : WithRuntime {
    SoleHandler()
        : chime(runtime.add_type(tenon::type<Chime>("t.Chime").signal<Chimed>().signal<Cracked>())
                    .create()) {}

    // It is not called for the first emission.
    template <class Handler> void listen(const Handler& handler) {
        connection = chime.connect<Chimed>([handler](int count) {
            if (count != 0) handler(count);
        });
        chime.emit<Chimed>(0);
    }
    void log() {
        listen([](int count) { note(std::to_string(count)); });
    }
    Log heard(int count = 1) const {
        chime.borrow().emit<Chimed>(count);
        return take_log();
    }

    tenon::Ref<> chime;
    tenon::Connection connection;
};

TEST_F(SoleHandler, HearsOnlyItsSignalWithArgumentsThatFit) {
    log();
    chime.emit<Cracked>(1);
    chime.emit(tenon::Quark("chimed"), 2.0);
    EXPECT_EQ(heard(3), (Log{"2", "3"}));
    const tn_value too_large = tn_value_int(INT64_MAX);
    const auto emit = [&](const char* signal, std::size_t count) {
        ok(tn_object_emit, chime.handle(), signal, nullptr, &too_large, count, nullptr);
    };
    EXPECT_FAILS(TN_OUT_OF_RANGE, "does not fit i32", emit("chimed", 1));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "takes 1 argument, not 0", emit("chimed", 0));
    EXPECT_FAILS(TN_NOT_FOUND, "has no signal chiimed; did you mean chimed?", emit("chiimed", 1));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the signal is empty", emit(nullptr, 1));
    EXPECT_EQ(take_log(), Log{});
}

TEST_F(SoleHandler, MayBeBlockedJoinedAndLeft) {
    log();
    {
        const auto blocked = connection.block();
        EXPECT_EQ(heard(), Log{});
    }
    EXPECT_EQ(heard(), Log{"1"});
    const tenon::Connection other = chime.connect<Chimed>([] { note("other"); });
    EXPECT_EQ(heard(), (Log{"1", "other"}));
    connection.disconnect();
    EXPECT_EQ(heard(), Log{"other"});
}

TEST_F(SoleHandler, WithADetailHearsOnlyThat) {
    connection = chime.connect<Chimed>([] { note("left"); }, {.detail = "left"});
    const tn_value one = tn_value_int(1);
    for (const char* detail : {"left", "never interned", "", static_cast<const char*>(nullptr)})
        ok(tn_object_emit, chime.handle(), "chimed", detail, &one, 1U, nullptr);
    EXPECT_EQ(take_log(), Log{"left"});
}

TEST_F(SoleHandler, DoesNotHideAnInheritedClassHandler) {
    runtime.add_type(
        tenon::type<Chime>("t.Loud").extends("t.Chime").first_handler<Chimed, &Chime::first>());
    chime = add("t.Louder", {parent("t.Loud")}).create();
    log();
    take_log();
    EXPECT_EQ(heard(), (Log{"first", "1"}));
}

TEST_F(SoleHandler, ItsErrorReachesTheEmitterOnce) {
    listen([](int count) {
        if (count == 5) throw std::runtime_error("too loud");
    });
    EXPECT_FAILS(TN_FAILED, "too loud", heard(5));
    EXPECT_NO_THROW(heard());
    EXPECT_FAILS(TN_WRONG_STATE, "no signal is being emitted", tenon::stop_emission());
}

TEST_F(SoleHandler, MayStopTheEmissionButNotChainUp) {
    listen([](int count) { count == 1 ? tenon::stop_emission() : tenon::chain_up(); });
    EXPECT_NO_THROW(heard(1));
    EXPECT_FAILS(TN_WRONG_STATE, "no class handler", heard(2));
}

TEST_F(SoleHandler, LivesUntilItReturnsIfItDisconnectsItself) {
    const auto token = std::make_shared<int>();
    listen([this, token](int) {
        connection.disconnect();
        note("held " + std::to_string(token.use_count()));
    });
    EXPECT_EQ(heard(), Log{"held 2"});
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(heard(), Log{});
}

TEST_F(SoleHandler, MayDropTheEmitter) {
    listen([this](int) { chime.reset(), note("dropped"); });
    EXPECT_EQ(heard(), (Log{"dropped", "gone"}));
}

TEST_F(SoleHandler, CountsTowardsTheDepthOfEmissions) {
    int echoes = 0;
    listen([&](int count) { ++echoes, chime.emit<Chimed>(count); });
    EXPECT_FAILS(TN_LIMIT, "emissions nest 256 deep at most", heard());
    EXPECT_EQ(echoes, 256);
}

TEST_F(SoleHandler, IsNotFreedUnderAnotherThreadsEmission) {
    std::atomic<int> calls = 0;
    const std::jthread emitter([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) chime.emit<Chimed>(1), std::this_thread::yield();
    });
    for (int i = 1; i <= 300; ++i) {
        const tenon::Connection each = chime.connect<Chimed>(
            [&calls, number = std::make_shared<int>(i)](int) { calls = *number; });
        while (calls != i) std::this_thread::yield();
    }
    EXPECT_EQ(calls, 300);
}

// It counts the calls that find it whole, and runs `during` in each.
struct Ear {
    ~Ear() { --alive; }
    void hear(int count) const { during(count), *heard += count; }
    void wake() { WithRuntime::note("woken"); }

    static inline std::atomic<int> alive = 0;
    static inline std::function<void(int)> during;
    std::unique_ptr<int> heard = (++alive, std::make_unique<int>());
};

struct SoleMethod : SoleHandler {
    SoleMethod() {
        Ear::during = [](int) {};
    }
    ~SoleMethod() override { Ear::during = nullptr; }

    // The first emission takes the general path, and lets the later ones borrow the target.
    tenon::Ref<> connect(const char* method = "hear") {
        tenon::Ref<> ear = ears.create();
        connection = chime.connect("chimed", ear, method);
        chime.emit<Chimed>(0);
        return ear;
    }

    const tenon::Type ears = runtime.add_type(tenon::type<Ear>("t.Ear")
                                                  .method<&Ear::hear>("hear")
                                                  .method<&Ear::wake>("wake")
                                                  .signal<Chimed>());
};

TEST_F(SoleMethod, RunsAsItsOwnObjectAndMayLeaveOutArguments) {
    const tenon::Ref<> ear = connect();
    Ear::during = [&](int count) {
        note(tenon::self() == ear ? std::to_string(count) : "another");
    };
    EXPECT_EQ(heard(4), Log{"4"});
    const tenon::Ref<> sleeper = connect("wake");
    EXPECT_EQ(heard(), (Log{"woken", "woken"}));
}

TEST_F(SoleMethod, MayBeTheEmittersOwn) {
    const tenon::Ref<> ear = ears.create();
    ear.connect("chimed", ear, "wake").detach();
    for (int i = 0; i < 3; ++i) ear.emit<Chimed>(1);
    EXPECT_EQ(take_log(), Log(3, "woken"));
}

TEST_F(SoleMethod, ItsErrorReachesTheEmitter) {
    tenon::Ref<> ear = connect();
    Ear::during = [](int) { throw std::runtime_error("deaf"); };
    EXPECT_FAILS(TN_FAILED, "deaf", heard());
    ear.reset();
    EXPECT_EQ(Ear::alive, 0);
}

TEST_F(SoleMethod, ItsObjectGoesWithItsLastReference) {
    tenon::Ref<> ear = connect();
    heard();
    ear.reset();
    EXPECT_EQ(Ear::alive, 0);
    Ear::during = [](int) { note("heard"); };
    EXPECT_EQ(heard(), Log{});
    EXPECT_FALSE(connection.is_connected());
}

TEST_F(SoleMethod, ItsObjectOutlastsTheCallThatIsRunning) {
    for (const bool is_dropped_elsewhere : {false, true}) {
        Ear::during = [](int) {};
        tenon::Ref<> ear = connect();
        Ear::during = [&](int) {
            is_dropped_elsewhere ? std::thread([&] { ear.reset(); }).join() : ear.reset();
            note(std::to_string(Ear::alive) + (tenon::self() ? " alive" : " dying"));
        };
        EXPECT_EQ(heard(), Log{"1 alive"});
        EXPECT_EQ(Ear::alive, 0);
    }
}

TEST_F(SoleMethod, ItsObjectIsNotFreedUnderAnotherThreadsEmission) {
    std::atomic<int> calls = 0;
    Ear::during = [&](int) { ++calls; };
    {
        const std::jthread emitter([this](const std::stop_token& stop) {
            for (int i = 0; !stop.stop_requested(); ++i) {
                chime.emit<Chimed>(1);
                if (i % 64 == 0) std::this_thread::yield();
            }
        });
        for (int i = 0; i < 300; ++i) {
            const tenon::Ref<> ear = ears.create();
            connection = chime.connect("chimed", ear, "hear");
            for (const int enough = calls + 4; calls < enough;) std::this_thread::yield();
        }
    }
    EXPECT_EQ(Ear::alive, 0);
}

} // namespace
} // namespace test
