#include <cmath>
#include <limits>
#include <stdexcept>

#include "plugins/echo.hpp"
#include "support/types.hpp"

namespace test {
namespace {

struct Lamp {
    int watts() const { return level * 2; }
    void set_label(std::string text) {
        if (text == "?") throw std::invalid_argument("no questions");
        label = std::move(text);
        tenon::notify("watts");
    }

    std::uint8_t level = 0;
    double gain = 0;
    bool on = false;
    Colour colour = Colour::Red;
    std::vector<int> steps;
    std::string label;
};

struct Properties : WithRuntime {
    Properties() {
        runtime.add_type(tenon::type<Lamp>("t.Lamp")
                             .property<&Lamp::level>("level")
                             .range(1, 100)
                             .default_value(50)
                             .description("Per cent.")
                             .property<&Lamp::gain>("gain")
                             .range(-0.1, std::numeric_limits<double>::infinity())
                             .default_value(5e-324)
                             .property<&Lamp::on>("on")
                             .default_value(true)
                             .property<&Lamp::colour>("colour")
                             .default_value(Colour::Green)
                             .property<&Lamp::steps>("steps")
                             .default_value("[1, 2]")
                             .property<&Lamp::label, &Lamp::set_label>("label")
                             .default_value("desk")
                             .property<&Lamp::watts>("watts"));
        lamp = add("t.Heir", {parent("t.Lamp")}).create();
    }

    tenon::Connection listen(const tenon::ConnectOptions& options = {}) const {
        return lamp.connect<tenon::Notify>([](std::string_view name) { note(std::string(name)); },
                                           options);
    }

    tenon::Ref<> lamp;
};

TEST_F(Properties, AreInheritedWithTheirDefaults) {
    EXPECT_EQ(lamp.get<int>("watts"), 100);
    EXPECT_EQ(lamp.get<double>("gain"), 5e-324);
    EXPECT_TRUE(lamp.get<bool>("on"));
    EXPECT_EQ(lamp.get<Colour>("colour"), Colour::Green);
    EXPECT_EQ(lamp.get<std::vector<int>>("steps"), (std::vector{1, 2}));
    EXPECT_EQ(lamp.get<std::string>("label"), "desk");
    EXPECT_EQ(runtime.create("t.Heir", {{"level", 3}}).get<int>("level"), 3);
}

TEST_F(Properties, RefuseWhatDoesNotFitAndStaySilent) {
    const tenon::Connection connection = listen();
    EXPECT_FAILS(TN_OUT_OF_RANGE,
                 "cannot set t.Heir.level: 101 is out of range: the maximum is 100",
                 lamp.set("level", 101));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "0 is out of range: the minimum is 1",
                 lamp.set_text("level", "0"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "306 does not fit u8", lamp.set("level", 256 + 50));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "-0.2 is out of range: the minimum is -0.1",
                 lamp.set("gain", -0.2));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "nan is out of range", lamp.set("gain", std::nan("")));
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Heir.level: expected u8 but got the string \"7\"",
                 lamp.set("level", "7"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "t.Heir.colour: Blue is not a test.Colour",
                 lamp.set_text("colour", "Blue"));
    EXPECT_FAILS(TN_FAILED, "t.Heir.label: no questions", lamp.set("label", "?"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "t.Heir.watts: it is read-only", lamp.set_text("watts", "1"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "the maximum is 100", runtime.create("t.Lamp", {{"level", 200}}));
    EXPECT_EQ(lamp.get<int>("level"), 50);
    EXPECT_EQ(take_log(), Log{});
    for (const char* edge : {"1", "100"}) lamp.set_text("level", edge);
    lamp.set("gain", -0.1);
    EXPECT_EQ(lamp.get<int>("level"), 100);
}

TEST_F(Properties, AFloatTakesItsOwnBound) {
    struct Amplifier {
        float gain = 0;
    };
    const auto amplifier = runtime
                               .add_type(tenon::type<Amplifier>("t.Amplifier")
                                             .property<&Amplifier::gain>("gain")
                                             .range(0.0, 0.1))
                               .create();
    amplifier.set("gain", 0.1);
    amplifier.set("gain", amplifier.get("gain"));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "the maximum is 0.1",
                 amplifier.set("gain", std::nextafter(0.1F, 1.0F)));
}

TEST_F(Properties, MayBelongToOneObject) {
    int hidden = 0;
    lamp.add_property("room", "hall");
    lamp.add_property<int>("secret", nullptr, [&](int value) { hidden = value; });
    lamp.add_property<int>("twice", [&] { return 2 * hidden; }, nullptr);
    const tenon::Connection connection = listen();
    EXPECT_EQ(lamp.get<std::string>("room"), "hall");
    lamp.set("room", "attic");
    lamp.set_text("secret", "21");
    EXPECT_EQ(lamp.get<std::string>("room"), "attic");
    EXPECT_EQ(lamp.get<int>("twice"), 42);
    EXPECT_EQ(take_log(), (Log{"room", "secret"}));

    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cannot get t.Heir.secret: it is write-only",
                 lamp.get("secret"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cannot set t.Heir.twice: it is read-only",
                 lamp.set("twice", 1));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected str", lamp.set("room", 1));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "cannot add room to t.Heir", lamp.add_property("room", 1));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "cannot add level to t.Heir", lamp.add_property("level", 1));
    EXPECT_FAILS(TN_NOT_FOUND, "t.Heir has no property rom; did you mean room?", lamp.get("rom"));
    EXPECT_FAILS(TN_NOT_FOUND, "no property room", runtime.create("t.Heir").get("room"));
    EXPECT_FAILS(TN_NOT_FOUND, "cannot remove level", lamp.remove("level"));
    lamp.remove("room");
    EXPECT_FAILS(TN_NOT_FOUND, "no property room", lamp.get("room"));
}

TEST_F(Properties, AGettersErrorNamesIt) {
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot get t.Heir.label: ", lamp.get<int>("label"));
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean period_ms?", lamp.add_property("period_ms", 1),
                 lamp.get("period"));
    struct Broken {
        int read() const { throw std::runtime_error("no sensor"); }
    };
    EXPECT_FAILS(TN_FAILED, "cannot get t.Broken.heat: no sensor",
                 runtime.add_type(tenon::type<Broken>("t.Broken").property<&Broken::read>("heat"))
                     .create()
                     .get("heat"));
}

TEST_F(Properties, NotifyByName) {
    const tenon::Connection all = listen();
    const tenon::Connection one = listen({.detail = "on"});
    lamp.set("level", 2);
    lamp.set("on", false);
    lamp.set("label", "floor");
    EXPECT_EQ(take_log(), (Log{"level", "on", "on", "watts", "label"}));
    EXPECT_FAILS(TN_NOT_FOUND, "no property lvl", lamp.notify("lvl"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "only the runtime emits it",
                 lamp.emit<tenon::Notify>("level"));
}

TEST_F(Properties, FreezesNestAndTheLastThawNotifiesOnceEach) {
    const tenon::Connection connection = listen();
    {
        const tenon::FrozenNotify outer = lamp.freeze_notify();
        lamp.set("on", false);
        {
            const tenon::FrozenNotify inner = lamp.freeze_notify();
            lamp.set("level", 2);
            lamp.set("on", true);
        }
        EXPECT_EQ(take_log(), Log{});
    }
    EXPECT_EQ(take_log(), (Log{"on", "level"}));
    EXPECT_FAILS(TN_WRONG_STATE, "cannot thaw t.Heir", ok(tn_object_thaw_notify, lamp.handle()));
    lamp.set("level", 3);
    EXPECT_EQ(take_log(), Log{"level"});
}

TEST_F(Properties, AListenersErrorDoesNotFailTheSetter) {
    runtime.set_error_handler(
        [](tn_status, std::string_view message) { note(std::string(message)); });
    const auto rude =
        lamp.connect<tenon::Notify>([](std::string_view) { throw std::runtime_error("go away"); });
    const tenon::Connection polite = listen();
    lamp.set("level", 9);
    EXPECT_EQ(take_log(), (Log{"a handler of t.Heir.notify: go away", "level"}));
}

TEST_F(Properties, AreListedWithAllTheirFacts) {
    lamp.add_property("room", 1.5F);
    Log lines;
    for (const tenon::MemberInfo& each : lamp.members())
        if (each.kind == TN_MEMBER_PROPERTY && (each.name == "level" || each.name >= "room"))
            lines.push_back(each.origin + "." + each.name + " " + each.signature + " " +
                            (each.readable ? "r" : "") + (each.writable ? "w" : "") +
                            (each.stored ? "s" : "") + " " + each.default_value.to_string() + " " +
                            each.minimum.to_string() + " " + each.maximum.to_string() + " " +
                            each.description);
    EXPECT_EQ(lines, (Log{"t.Lamp.level u8 rws 50 1 100 Per cent.", ".room f32 rw none none none ",
                          "t.Lamp.steps list<i32> rws [1, 2] none none ",
                          "t.Lamp.watts i32 r none none none "}));
    EXPECT_EQ(lamp.type().members().size() + 1, lamp.members().size());
}

} // namespace
} // namespace test
