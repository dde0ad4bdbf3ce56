#include <thread>

#include "support/files.hpp"
#include "support/journal.hpp"

namespace test {
namespace {

using Shutting = tenon::Signal<"shutting", bool(std::string_view reason)>;
using Shut = tenon::Signal<"shut", void()>;

struct Shuttable {
    virtual ~Shuttable() = default;
    virtual std::string label() const = 0;
    virtual void on_shut() { WithRuntime::note("shut"); }

    bool may_shut(std::string_view reason) const {
        WithRuntime::note(label() + " for " + std::string(reason));
        return reason != "fun";
    }
};
TENON_INTERFACE(Shuttable, "t.Shuttable/1", label, on_shut);

bool all_allow(bool& total, bool result) { return total = result; }

struct Shutter : Shuttable {
    std::string label() const override { return text; }
    void on_shut() override { WithRuntime::note(text + " is shut"); }
    bool think_twice(std::string_view) {
        WithRuntime::note("thinking");
        return !tenon::chain_up<bool>();
    }

    std::string text = "shutter";
};

struct InterfaceSignals : WithRuntime {
    InterfaceSignals() {
        runtime.add_type(tenon::interface_type<Shuttable>()
                             .signal<Shutting, all_allow>()
                             .last_handler<Shutting, &Shuttable::may_shut>()
                             .signal<Shut>()
                             .description("It has shut.")
                             .first_handler<Shut, &Shuttable::on_shut>());
    }

    tenon::Type declare(const char* name, std::vector<tn_member> members = {}) const {
        members.push_back(parent(TN_TYPE_INTERFACE));
        return add(name, members);
    }

    static void add_later(const tenon::Type& type, const char* name) {
        const std::vector<tn_member> members = {interface(name)};
        const tn_type_desc desc = describe(nullptr, members);
        ok(tn_type_add_interface, type.handle(), nullptr, &desc);
    }

    static tn_member asked(const char* signature = "i32()") {
        return member(TN_MEMBER_SIGNAL, "asked", signature);
    }
    template <int Number> static tn_member answers() {
        return code(
            TN_MEMBER_LAST_HANDLER, [](void*) { return Number + tenon::chain_up<int>(); }, "asked",
            "i32()");
    }
    template <int Factor> static tn_member multiplies() {
        return code(TN_MEMBER_ACCUMULATOR, [](tn_value* total, tn_value result) {
            *total = tn_value_int(Factor * result.as.i);
            return true;
        });
    }
    static tn_member needs(const char* name) { return member(TN_MEMBER_PREREQUISITE, name); }
};

using WasAsked = tenon::Signal<"asked", int()>;
using WasClicked = tenon::Signal<"clicked", void()>;

// Lists the signals that are not built in, each as "origin.name".
Log signals_of(const tenon::Type& type) {
    Log found;
    for (const tenon::MemberInfo& each : type.members())
        if (each.kind == TN_MEMBER_SIGNAL && each.origin != TN_TYPE_OBJECT)
            found.push_back(each.origin + '.' + each.name);
    return found;
}

TEST_F(InterfaceSignals, RunTheirDefaultHandlersOnTheEmitter) {
    const auto shutter =
        runtime.add_type(tenon::type<Shutter>("t.Shutter").implements<Shuttable>()).create();
    EXPECT_TRUE(shutter.emit<Shutting>("night"));
    EXPECT_FALSE(shutter.emit<Shutting>("fun"));
    const tenon::Connection heard = shutter.connect<Shut>([] { note("heard"); });
    shutter.emit<Shut>();
    EXPECT_EQ(take_log(),
              (Log{"shutter for night", "shutter for fun", "shutter is shut", "heard"}));

    const tenon::Connection veto = shutter.connect<Shutting>([] { return false; });
    EXPECT_FALSE(shutter.emit<Shutting>("night"));
    EXPECT_EQ(take_log(), Log{});
}

TEST_F(InterfaceSignals, ADefaultHandlerInCppCallsAnImplementerInC) {
    const auto label = [](void*) { return tn_value_c_string("plain"); };
    const tenon::Ref<> plain =
        add("t.Plain", {interface("t.Shuttable/1"), code(TN_MEMBER_METHOD, label, "label", "str()"),
                        code(
                            TN_MEMBER_METHOD, [](void*) {}, "on_shut", "void()")})
            .create();
    EXPECT_TRUE(plain.emit<Shutting>("night"));
    EXPECT_EQ(take_log(), Log{"plain for night"});
}

TEST_F(InterfaceSignals, AreListedWithTheirInterface) {
    runtime.add_type(tenon::type<Shutter>("t.Shutter").implements<Shuttable>());
    const Log both = {"t.Shuttable/1.shut", "t.Shuttable/1.shutting"};
    EXPECT_EQ(signals_of(runtime.type("t.Shuttable/1")), both);
    EXPECT_EQ(signals_of(add("t.Heir", {parent("t.Shutter"), interface("t.Shuttable/1")})), both);
}

TEST_F(InterfaceSignals, AnImplementerReplacesTheDefaultAndChainsUp) {
    const tenon::Type type = runtime.add_type(tenon::type<Shutter>("t.Shutter")
                                                  .implements<Shuttable>()
                                                  .last_handler<Shutting, &Shutter::think_twice>());
    EXPECT_TRUE(type.create().emit<Shutting>("fun"));
    EXPECT_EQ(take_log(), (Log{"thinking", "shutter for fun"}));

    declare("I", {asked(), answers<1>()});
    add("t.Base", {interface("I"), answers<10>()});
    EXPECT_EQ(add("t.Child", {parent("t.Base"), interface("I"), answers<100>()})
                  .create()
                  .emit<WasAsked>(),
              111);
    EXPECT_EQ(add("t.Other", {interface("I")}).create().emit<WasAsked>(), 1);
}

TEST_F(InterfaceSignals, OneNameWithOneSignatureIsOneSignal) {
    declare("I", {asked(), multiplies<2>(), answers<1>()});
    declare("Bare", {asked()});
    const auto answer = [&](const char* name, const std::vector<tn_member>& members) {
        const tenon::Type type = add(name, members);
        EXPECT_EQ(signals_of(type).size(), 1U) << name;
        return type.create().emit<WasAsked>();
    };
    EXPECT_EQ(answer("t.Both", {interface("Bare"), interface("I")}), 2);
    EXPECT_EQ(answer("t.Repeats", {interface("I"), asked()}), 2);
    EXPECT_EQ(answer("t.Heir", {parent("t.Both"), asked(), multiplies<3>()}), 3);
    EXPECT_EQ(answer("t.Base", {asked(), multiplies<5>(), answers<10>()}), 50);
    EXPECT_EQ(answer("t.Child", {parent("t.Base"), interface("I")}), 50);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "it inherits a signal asked",
                 add("t.Twice", {parent("t.Repeats"), asked()}).create());
}

TEST_F(InterfaceSignals, ClashesAreRefusedByName) {
    declare("I", {asked(), answers<1>()});
    declare("J", {asked(), answers<2>()});
    declare("Other", {asked("void()")});
    EXPECT_FAILS(TN_MISMATCH, "signal asked is i32() in I and void() in Other",
                 add("A", {interface("I"), interface("Other")}).create());
    EXPECT_FAILS(TN_MISMATCH, "signal asked is void() in B and i32() in I",
                 add("B", {interface("I"), asked("void()")}).create());
    EXPECT_FAILS(TN_AMBIGUOUS, "I and J both have a default last handler for signal asked",
                 add("C", {interface("I"), interface("J")}).create());
    EXPECT_EQ(add("D", {interface("I"), interface("J"), answers<10>()}).create().emit<WasAsked>(),
              11);

    declare("Doubles", {asked(), multiplies<2>()});
    declare("Triples", {asked(), multiplies<3>()});
    EXPECT_FAILS(TN_AMBIGUOUS, "Doubles and Triples both have an accumulator",
                 add("E", {interface("Doubles"), interface("Triples")}).create());
    EXPECT_EQ(add("F", {interface("Doubles"), interface("Triples"), asked(), multiplies<5>(),
                        answers<1>()})
                  .create()
                  .emit<WasAsked>(),
              5);

    declare("Noisy", {member(TN_MEMBER_SIGNAL, "notify", "void(str)")});
    EXPECT_FAILS(TN_ALREADY_EXISTS, "Noisy declares a signal notify, which every object has",
                 add("G", {interface("Noisy")}).create());
}

TEST_F(InterfaceSignals, CannotBeDeclaredOnceAnImplementerIsInUse) {
    add("t.Early", {interface("Late")}).create();
    EXPECT_FAILS(TN_WRONG_STATE, "cannot be given signals now", declare("Late", {asked()}));
}

TEST_F(InterfaceSignals, ALateInterfaceBringsThemToExistingObjects) {
    struct Adapter : Shuttable {
        std::string label() const override { return tenon::self().type().name(); }
    };
    const tenon::Type base = add("t.Base");
    const tenon::Ref<> child = add("t.Child", {parent("t.Base")}).create();
    base.add_interface<Shuttable, Adapter>();
    const tenon::Connection sole = child.connect<Shut>([] { note("heard"); });
    child.emit<Shut>();
    EXPECT_TRUE(child.emit<Shutting>("night"));
    EXPECT_EQ(take_log(), (Log{"shut", "heard", "t.Child for night"}));
    EXPECT_EQ(signals_of(child.type()).size(), 2U);

    declare("I", {asked(), answers<1>()});
    add_later(base, "I");
    EXPECT_EQ(add("t.Newer", {parent("t.Child"), answers<10>()}).create().emit<WasAsked>(), 11);
}

TEST_F(InterfaceSignals, ALateInterfaceCannotChangeASignal) {
    const tenon::Type base = add("t.Base");
    const tenon::Ref<> child = add("t.Child", {parent("t.Base"), asked(), answers<10>()}).create();
    declare("Other", {asked("void()")});
    declare("Handled", {asked(), answers<1>()});
    declare("Bare", {asked()});
    EXPECT_FAILS(TN_MISMATCH, "signal asked is i32() in t.Child and void() in Other",
                 add_later(base, "Other"));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "t.Child has a signal asked already",
                 add_later(base, "Handled"));
    EXPECT_FALSE(base.is("Handled") || base.create().is("Handled"));
    EXPECT_EQ(signals_of(base), Log{});
    add_later(base, "Bare");
    EXPECT_EQ(signals_of(base), Log{"Bare.asked"});
    EXPECT_EQ(child.emit<WasAsked>(), 10);
}

TEST_F(InterfaceSignals, ReachAClassWhoseParentGainsThemWhileItIsBuilt) {
    declare("I", {asked(), answers<1>()});
    tn_member adds = code(TN_MEMBER_CLASS_INIT, [](void*, void* type) {
        add_later(*static_cast<tenon::Type*>(type), "I");
    });
    tenon::Type base = add("t.Base");
    adds.data = &base;
    EXPECT_EQ(add("t.Child", {parent("t.Base"), adds}).create().emit<WasAsked>(), 1);
}

TEST_F(InterfaceSignals, MayBeListedWhileAnotherThreadAddsThem) {
    constexpr std::size_t count = 40;
    const tenon::Type type = add("T");
    const std::jthread adder([&] {
        for (std::size_t i = 0; i < count; ++i) {
            const std::string name = "I" + std::to_string(i);
            declare(name.c_str(), {member(TN_MEMBER_SIGNAL, name.c_str(), "void()")});
            add_later(type, name.c_str());
        }
    });
    for (std::size_t seen = 0; seen < count;) {
        const std::size_t now = signals_of(type).size();
        ASSERT_GE(now, std::exchange(seen, now));
    }
}

using Prerequisites = InterfaceSignals;

TEST_F(Prerequisites, AreFollowedByIsAndListed) {
    const tenon::Type thing = add("t.Thing", {interface("Named")});
    add("t.Device", {parent("t.Thing")});
    const tenon::Type readable = declare("Readable", {needs("t.Device"), needs("Closable")});
    const tenon::Type seekable = declare("Seekable", {needs("Readable"), needs("Closable")});
    EXPECT_EQ(seekable.prerequisites(), (Log{"Closable", "Readable", "t.Device"}));
    EXPECT_EQ(thing.prerequisites(), Log{});
    for (const char* each :
         {"Readable", "Closable", "t.Device", "t.Thing", "Named", TN_TYPE_OBJECT})
        EXPECT_TRUE(seekable.is(each)) << each;
    EXPECT_TRUE(seekable.is(readable) && seekable.is(thing));
    EXPECT_FALSE(readable.is(seekable) || readable.is("Seekable") || seekable.is(tenon::Type()));
    EXPECT_EQ(names_of(runtime.types("t.Thing")), (Log{"t.Device", "t.Thing"}));
    EXPECT_EQ(names_of(runtime.types("Readable")), Log{});
    EXPECT_FALSE(tenon::DefaultTable::peek(seekable));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the type", tenon::Type().prerequisites());
}

TEST_F(Prerequisites, InACycleAreListedOnce) {
    const tenon::Type hen = declare("Hen", {needs("Egg")});
    declare("Egg", {needs("Hen")});
    EXPECT_EQ(hen.prerequisites(), Log{"Egg"});
    EXPECT_FALSE(hen.is("t.Shuttable/1"));
}

using InterfacePlugins = WithJournal;

TEST_F(InterfacePlugins, QuestionsLoadNothing) {
    const TemporaryDirectory directory;
    directory.write("liblatch.so", read_file(plugin_path("latch1")));
    runtime.scan(directory.path());
    const tenon::Type safe = runtime.type("door.Safe/1");
    EXPECT_EQ(safe.prerequisites(), (Log{"door.Latch/1", "door.Lock/1"}));
    EXPECT_TRUE(safe.is("door.Latch/1"));
    EXPECT_FALSE(tenon::DefaultTable::peek(safe));
    EXPECT_EQ(mapped_copies("latch"), 0U);
    const tenon::DefaultTable held(safe);
    EXPECT_EQ(mapped_copies("latch"), 1U);
}

TEST_F(InterfacePlugins, SignalsFollowReloadsOfBothSides) {
    const tenon::Plugin latch = load("latch1");
    const tenon::Plugin hatch = load("hatch1");
    const tenon::Ref<> object = runtime.create("door.Hatch");
    const tenon::Connection more = object.connect<WasAsked>([] { return 1000; });
    EXPECT_EQ(object.emit<WasAsked>(), 1101);
    EXPECT_TRUE(latch.reload(plugin_path("latch2")).unmapped());
    EXPECT_EQ(object.emit<WasAsked>(), 1102);
    EXPECT_TRUE(hatch.reload(plugin_path("hatch2")).unmapped());
    EXPECT_EQ(object.emit<WasAsked>(), 1202);
}

TEST_F(InterfacePlugins, ADefaultHandlerInCppFollowsReloadsOfBothSides) {
    using Weighed = tenon::Signal<"weighed", int()>;
    const tenon::Plugin bolt = load("bolt1");
    const tenon::Plugin hatch = load("hatch1");
    const tenon::Ref<> bar = runtime.create("door.Bar");
    EXPECT_EQ(bar.emit<Weighed>(), 11);
    EXPECT_TRUE(bolt.reload(plugin_path("bolt2")).unmapped());
    EXPECT_EQ(bar.emit<Weighed>(), 12);
    EXPECT_TRUE(hatch.reload(plugin_path("hatch2")).unmapped());
    EXPECT_EQ(bar.emit<Weighed>(), 22);
}

TEST_F(InterfacePlugins, AReloadAddsSignalsAndKeepsConnectedOnes) {
    const tenon::Plugin latch = load("latch1");
    load("hatch1");
    const tenon::Ref<> button = runtime.create("door.Button");
    int clicks = 0;
    tenon::Connection counting = button.connect<WasClicked>([&] { ++clicks; });
    EXPECT_TRUE(latch.reload(plugin_path("latch2")).unmapped());
    EXPECT_EQ(signals_of(button.type()), (Log{"door.Clicker/1.clicked", "door.Clicker/1.jammed"}));
    EXPECT_FAILS(TN_MISMATCH, "signal door.Button.clicked has handlers",
                 latch.reload(plugin_path("latch3")));
    button.call("click");
    EXPECT_EQ(clicks, 1);
    counting.disconnect();
    latch.reload(plugin_path("latch3"));
    EXPECT_FAILS(TN_NOT_FOUND, "has no signal clicked", button.call("click"));
}

TEST_F(InterfacePlugins, ALateInterfaceKeepsItsSignalsThroughReloads) {
    const tenon::Plugin latch = load("latch1");
    const tenon::Plugin hatch = load("hatch1");
    const tenon::Ref<> button = runtime.create("door.Button");
    InterfaceSignals::add_later(button.type(), "door.Latch/1");
    const tenon::Connection more = button.connect<WasAsked>([] { return 1000; });
    EXPECT_TRUE(latch.reload(plugin_path("latch2")).unmapped());
    EXPECT_EQ(button.emit<WasAsked>(), 1002);
    EXPECT_TRUE(hatch.reload(plugin_path("hatch2")).unmapped());
    EXPECT_EQ(button.emit<WasAsked>(), 1002);
}

TEST_F(InterfacePlugins, AnImplementerKeepsTheDefaultHandlerMapped) {
    const tenon::Plugin latch = load("latch1");
    load("hatch1");
    const tenon::Ref<> object = runtime.create("door.Hatch");
    EXPECT_THAT(latch.unload().text(), testing::HasSubstr("the type door.Hatch"));
    EXPECT_EQ(object.emit<WasAsked>(), 101);
}

int default_version(const tenon::DefaultTable& table) {
    return reinterpret_cast<int (*)(void*)>(tn_table_get(table.handle(), "version"))(nullptr);
}

TEST_F(InterfacePlugins, AHeldDefaultTableIsBuiltOnceAndKeepsItsPluginMapped) {
    const tenon::Plugin latch = load("latch1");
    const tenon::Type type = runtime.type("door.Latch/1");
    EXPECT_FALSE(tenon::DefaultTable::peek(type));
    EXPECT_EQ(journal.take(), Log{});
    tenon::DefaultTable first(type);
    tenon::DefaultTable second(type);
    EXPECT_EQ(journal.take(), Log{"init 1"});
    EXPECT_EQ(tenon::DefaultTable::peek(type), first.handle());
    EXPECT_EQ(tn_table_type(first.handle()), type.handle());
    EXPECT_TRUE(first.has("version") && !first.has("other"));

    const tenon::UnloadReport report = latch.unload();
    ASSERT_EQ(report.holders().size(), 1U);
    EXPECT_EQ(report.holders()[0].kind, TN_HOLDER_DEFAULT_TABLE);
    EXPECT_EQ(report.holders()[0].text, "2 references to the default table of door.Latch/1");
    EXPECT_FALSE(tenon::DefaultTable::peek(type));
    first = {};
    EXPECT_EQ(default_version(second), 1);
    EXPECT_EQ(journal.take(), Log{});
    second = {};
    EXPECT_EQ(journal.take(), Log{"fini 1"});
    EXPECT_EQ(mapped_copies("latch"), 0U);
}

TEST_F(InterfacePlugins, AReloadLeavesAHeldDefaultTableAsItIs) {
    const tenon::Plugin latch = load("latch1");
    const tenon::Type type = runtime.type("door.Latch/1");
    const tenon::DefaultTable old(type);
    EXPECT_THAT(latch.reload(plugin_path("latch2")).text(),
                testing::HasSubstr("1 reference to the default table of door.Latch/1"));
    EXPECT_EQ(default_version(old), 1);
    EXPECT_EQ(default_version(tenon::DefaultTable(type)), 2);
}

TEST_F(InterfacePlugins, ADefaultTableThatCannotBeBuiltHoldsNothing) {
    const tenon::Plugin latch = load("latch1");
    const tenon::Type type = runtime.type("door.Latch/1");
    journal.fail_on("init 1");
    EXPECT_THROW(const tenon::DefaultTable table(type), tenon::Error);
    EXPECT_FALSE(tenon::DefaultTable::peek(type));
    EXPECT_TRUE(latch.unload().unmapped());

    const tenon::Type object = runtime.type(TN_TYPE_OBJECT);
    EXPECT_FAILS(TN_WRONG_TYPE, "tenon.Object is not an interface",
                 const tenon::DefaultTable table(object));
    EXPECT_FALSE(tenon::DefaultTable::peek(object) || tenon::DefaultTable::peek({}));
}

} // namespace
} // namespace test
