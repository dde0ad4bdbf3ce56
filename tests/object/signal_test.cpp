#include <memory>
#include <stdexcept>

#include "support/types.hpp"

namespace test {
namespace {

using Rang = tenon::Signal<"rang", void(int)>;     // With class handlers.
using Ticked = tenon::Signal<"ticked", void(int)>; // Without.
using Asked = tenon::Signal<"asked", int(std::string_view)>;
using Named = tenon::Signal<"named", std::string()>;

bool sum_to_ten(int& total, int result) { return (total += result) < 10; }

struct Bell {
    ~Bell() { WithRuntime::note("gone"); }
    void first(int) { WithRuntime::note("first"); }
    void last(int) { WithRuntime::note("last"); }
    int answer(std::string_view question) { return static_cast<int>(question.size()); }
    void hear(int count) { WithRuntime::note("heard " + std::to_string(count)); }
    void tick() { tenon::emit<Ticked>(5); }
};

struct Gong {
    void first(int) {
        WithRuntime::note("gong");
        tenon::chain_up();
    }
    int answer(std::string_view) { return 2 * tenon::chain_up<int>(); }
};

struct Signals : WithRuntime {
    Signals() {
        bell = runtime
                   .add_type(tenon::type<Bell>("t.Bell")
                                 .signal<Rang>()
                                 .first_handler<Rang, &Bell::first>()
                                 .last_handler<Rang, &Bell::last>()
                                 .signal<Asked, sum_to_ten>()
                                 .last_handler<Asked, &Bell::answer>()
                                 .signal<Ticked>()
                                 .signal<Named>()
                                 .method<&Bell::hear>("hear")
                                 .method<&Bell::tick>("tick"))
                   .create();
    }

    template <class S = Ticked>
    tenon::Connection say(const char* word, const tenon::ConnectOptions& options = {}) const {
        return bell.connect<S>([word](int) { note(word); }, options);
    }
    template <class S = Ticked> Log heard() const {
        bell.emit<S>(1);
        return take_log();
    }

    tenon::Ref<> bell;
};

TEST_F(Signals, RunTheirStagesInOrder) {
    const tenon::Connection all[] = {say<Rang>("after 1", {.after = true}),
                                     say<Rang>("1"),
                                     say<Rang>("after 2", {.after = true}),
                                     say<Rang>("2"),
                                     say("1"),
                                     say("after", {.after = true}),
                                     say("2")};
    EXPECT_EQ(heard<Rang>(), (Log{"first", "1", "2", "last", "after 1", "after 2"}));
    EXPECT_EQ(heard(), (Log{"1", "2", "after"}));
}

TEST_F(Signals, SubclassesOverrideClassHandlersAndChainUp) {
    runtime.add_type(tenon::type<Gong>("t.Gong")
                         .extends("t.Bell")
                         .first_handler<Rang, &Gong::first>()
                         .last_handler<Asked, &Gong::answer>());
    const auto tamtam =
        runtime
            .add_type(
                tenon::type<Gong>("t.Tamtam").extends("t.Gong").first_handler<Rang, &Gong::first>())
            .create();
    tamtam.emit<Rang>(1);
    EXPECT_EQ(take_log(), (Log{"gong", "gong", "first", "last"}));
    EXPECT_EQ(tamtam.emit<Asked>("why"), 6);
    EXPECT_EQ(heard<Rang>(), (Log{"first", "last"}));
    EXPECT_FAILS(TN_WRONG_STATE, "no signal is being emitted", tenon::chain_up());
    EXPECT_FAILS(
        TN_NOT_FOUND, "t.Deaf has no signal rang",
        runtime.add_type(tenon::type<Gong>("t.Deaf").first_handler<Rang, &Gong::first>()).create());
    EXPECT_FAILS(
        TN_ALREADY_EXISTS, "it inherits a signal rang",
        runtime.add_type(tenon::type<Gong>("t.Twice").extends("t.Bell").signal<Rang>()).create());
}

TEST_F(Signals, SkipBlockedDisconnectedAndOtherDetails) {
    tenon::Connection a = say("a");
    const tenon::Connection b = say("b");
    const tenon::Connection c = say("c", {.detail = "left"});
    {
        const auto outer = b.block();
        {
            const auto inner = b.block();
        }
        EXPECT_EQ(heard(), Log{"a"});
    }
    EXPECT_FAILS(TN_WRONG_STATE, "not blocked", ok(tn_connection_unblock, c.handle()));
    a.disconnect();
    bell.emit_detailed<Ticked>(tenon::Quark("left"), 1);
    bell.emit_detailed<Ticked>(tenon::Quark("right"), 1);
    EXPECT_EQ(take_log(), (Log{"b", "c", "b"}));
}

TEST_F(Signals, HandlersWithAndWithoutADetailRunInTheOrderOfConnecting) {
    const tenon::Connection all[] = {
        say("1", {.detail = "left"}),      say("2"),
        say("never", {.detail = "right"}), say("5", {.detail = "left", .after = true}),
        say("3", {.detail = "left"}),      say("4")};
    bell.emit_detailed<Ticked>(tenon::Quark("left"), 1);
    EXPECT_EQ(take_log(), (Log{"1", "2", "3", "4", "5"}));
    EXPECT_EQ(heard(), (Log{"2", "4"}));
}

TEST_F(Signals, AHandlerMayStopTheEmission) {
    const auto stop = [](int) { tenon::stop_emission(); };
    const tenon::Connection all[] = {
        say<Rang>("1"), bell.connect<Rang>(stop),
        say<Rang>("2"), say<Rang>("after", {.after = true}),
        say("1"),       bell.connect<Ticked>([&](int) { bell.emit<Rang>(1); }),
        say("2"),       bell.connect<Ticked>(stop),
        say("3")};
    EXPECT_EQ(heard<Rang>(), (Log{"first", "1"}));
    EXPECT_EQ(heard(), (Log{"1", "first", "1", "2"})) << "only the innermost stops";
    EXPECT_FAILS(TN_WRONG_STATE, "no signal is being emitted", tenon::stop_emission());
}

TEST_F(Signals, AccumulatorsCombineResultsAndMayStop) {
    const auto four = [](std::string_view) { return note("4"), 4; };
    EXPECT_EQ(bell.emit<Asked>("abc"), 3);
    bell.connect<Asked>(four).detach();
    EXPECT_EQ(bell.emit<Asked>("abc"), 7);
    for (int i = 0; i < 3; ++i) bell.connect<Asked>(four).detach();
    take_log();
    EXPECT_EQ(bell.emit<Asked>("abc"), 12);
    EXPECT_EQ(take_log(), Log(3, "4"));
}

TEST_F(Signals, WithoutAnAccumulatorTheLastResultCounts) {
    EXPECT_EQ(bell.emit<Named>(), "");
    EXPECT_EQ(bell.emit(tenon::Quark("named")).kind(), TN_KIND_NONE);
    for (const char* name : {"Big", "Ben"}) bell.connect<Named>([name] { return name; }).detach();
    EXPECT_EQ(bell.emit<Named>(), "Ben");
}

TEST_F(Signals, AHandlersErrorReachesTheEmitter) {
    const tenon::Connection all[] = {bell.connect<Ticked>([](int n) {
                                         if (n == 5) throw std::runtime_error("too loud");
                                     }),
                                     say("next")};
    EXPECT_FAILS(TN_FAILED, "too loud", bell.call("tick"));
    EXPECT_EQ(heard(), Log{"next"});
}

TEST_F(Signals, WrongUseNamesTheTypeAndTheSignal) {
    const tenon::Quark ticked("ticked");
    const tenon::Connection connection = bell.connect("ticked", bell, "hear");
    EXPECT_FAILS(TN_NOT_FOUND, "t.Bell has no signal tocked; did you mean ticked?",
                 bell.emit(tenon::Quark("tocked")));
    EXPECT_FAILS(TN_OUT_OF_RANGE,
                 "cannot emit t.Bell.ticked: argument 1: 4294967297 does not fit i32",
                 bell.emit(ticked, 4294967297));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "takes 1 argument, not 0", bell.emit(ticked));
    EXPECT_FAILS(
        TN_MISMATCH,
        "cannot connect to t.Bell.ticked: the signal is void(i32), and the handler void(f64)",
        bell.connect("ticked", tenon::Function<void(double)>([](double) {})).detach());
    EXPECT_FAILS(TN_MISMATCH, "the handler void()", bell.connect("named", bell, "tick").detach());
    EXPECT_FAILS(TN_NOT_FOUND, "has no method heer", bell.connect("ticked", bell, "heer").detach());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the function is null",
                 bell.connect<Ticked>(nullptr).detach());
    bell.emit(ticked, 2.0);
    EXPECT_EQ(take_log(), Log{"heard 2"});
}

TEST_F(Signals, AMethodsConnectionEndsWithItsTarget) {
    tenon::Ref<> target = runtime.create("t.Bell");
    const tenon::Connection connection = bell.connect("ticked", target, "hear");
    const tenon::Connection shorter =
        bell.connect("ticked", tenon::Function<int()>([] { return note("short"), 1; }));
    EXPECT_EQ(heard(), (Log{"heard 1", "short"}));
    target.reset();
    EXPECT_FALSE(connection.is_connected());
    EXPECT_EQ(heard(), (Log{"gone", "short"}));
}

TEST_F(Signals, AConnectionIsScopedAndMayOutliveTheEmitter) {
    const auto token = std::make_shared<int>();
    {
        const tenon::Connection scoped = bell.connect<Ticked>([token](int) { note("scoped"); });
    }
    EXPECT_EQ(token.use_count(), 1);
    const tenon::Connection lasting = bell.connect<Ticked>([token](int) {});
    EXPECT_EQ(heard(), Log{});
    bell.reset();
    EXPECT_FALSE(lasting.is_connected());
    EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Signals, HandlersMayConnectAndDisconnectDuringAnEmission) {
    const auto token = std::make_shared<int>();
    std::vector<tenon::Connection> added;
    tenon::Connection own;
    tenon::Connection later;
    own = bell.connect<Ticked>([&, token](int) {
        own.disconnect();
        later.disconnect();
        for (int i = 0; i < 100; ++i) added.push_back(say("new"));
        added.resize(1);
        note("held " + std::to_string(token.use_count()));
    });
    later = say("later");
    const tenon::Connection end = say("end");
    EXPECT_EQ(heard(), (Log{"held 2", "end"}));
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(heard(), (Log{"end", "new"}));
}

TEST_F(Signals, AHandlerMayDropTheEmitter) {
    bell.connect<Rang>([&](int) { bell.reset(); }).detach();
    say<Rang>("next").detach();
    bell.borrow().emit<Rang>(1);
    EXPECT_EQ(take_log(), (Log{"first", "next", "last", "gone"}));
}

TEST_F(Signals, ConnectInEveryForm) {
    const tenon::Connection all[] = {
        bell.connect("ticked", [](int count) { note(std::to_string(count)); }),
        bell.connect<Ticked>([] { note("bare"); }), bell.connect<Ticked>(bell, "hear"),
        bell.connect("ticked", +[](int) { note("pointer"); })};
    bell.emit("ticked", 3);
    EXPECT_EQ(take_log(), (Log{"3", "bare", "heard 3", "pointer"}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "2.5 does not fit i32", bell.emit<Ticked>(2.5));
}

TEST_F(Signals, AnEndlessEchoIsRefused) {
    int echoes = 0;
    const auto connection =
        bell.connect<Ticked>([&](int count) { ++echoes, bell.emit<Ticked>(count); });
    EXPECT_FAILS(TN_LIMIT, "emissions nest 256 deep at most, and one of ticked", heard());
    EXPECT_EQ(echoes, 256);
}

using SignalsDeathTest = Signals;

TEST_F(SignalsDeathTest, KeepingAnObjectThatIsBeingDestroyedIsFatal) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    tenon::Ref<> kept;
    const tenon::Borrowed<> borrowed = bell;
    bell.connect<tenon::Destroyed>([&] { tenon::Ref<>(borrowed).call("hear", 1); }).detach();
    EXPECT_DEATH((bell.connect<tenon::Destroyed>([&] { kept = borrowed; }).detach(), bell.reset()),
                 "retained after its last release");
    bell.reset();
    EXPECT_EQ(take_log(), (Log{"heard 1", "gone"}));
}

TEST_F(Signals, ManyHandlersComeAndGo) {
    int calls = 0;
    std::vector<tenon::Connection> connections(50'000);
    for (tenon::Connection& each : connections) each = bell.connect<Ticked>([&](int) { ++calls; });
    for (std::size_t i = 0; i < connections.size(); ++i)
        if (i % 10 != 0) connections[i].disconnect();
    heard();
    EXPECT_EQ(calls, 5000);
}

TEST_F(Signals, WeakReferencesClearThenCallbacksRunInOrderThenTheDestructor) {
    const tenon::Weak weak = bell;
    EXPECT_EQ(weak.lock(), bell);
    for (const char* name : {"1", "2"})
        bell.connect<tenon::Destroyed>([=] { note(weak.lock() ? "still there" : name); }).detach();
    bell.connect<tenon::Destroyed>([] { note("cancelled"); }).disconnect();
    bell.reset();
    EXPECT_EQ(take_log(), (Log{"1", "2", "gone"}));
    EXPECT_FALSE(weak.lock() || tenon::Weak<>().lock());
}

} // namespace
} // namespace test
