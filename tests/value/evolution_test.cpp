// Calls between a host and a plugin that were built from different versions of their messages.
#include "plugins/depot.hpp"
#include "support/journal.hpp"

namespace evolution {
namespace {

using depot::Mode;
using depot::Order;
using depot::Parcel;

// The plugin's Order has other optional fields and another order, and its Mode has gained Reverse
// and lost Pause. Its Parcel has gained the field floor, which is not optional.
struct Evolution : test::WithJournal {
    tenon::Plugin plugin = load("depot2");
    tenon::Ref<depot::Desk> desk = runtime.create<depot::Desk>("depot.Clerk");
    tenon::Ref<> board = runtime.create("depot.Board");
    Order stopped{"nails", 3, Mode::Stop, "fragile"};
    Order paused{"nails", 3, Mode::Pause};
};

void expect_order(const Order& order, const char* item, int count) {
    EXPECT_EQ(order.item, item);
    EXPECT_EQ(order.count, count);
    EXPECT_EQ(order.mode, Mode::Stop);
    EXPECT_FALSE(order.memo);
}

constexpr const char* no_pause = "Pause is not a Mode";
constexpr const char* no_reverse = "Reverse is not a Mode";
constexpr const char* no_floor = "has the field floor, and it is not optional";

TEST_F(Evolution, TypedCallsMatchFieldsAndEnumeratorsByName) {
    EXPECT_EQ(desk->describe(stopped), "3 nails stopped in 2");
    expect_order(desk->doubled(stopped), "nails", 6);
    expect_order(desk->draft("Stop"), "draft", 1);
}

TEST_F(Evolution, TypedCallFailsForAnUnknownEnumeratorAndTheNextWorks) {
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_pause, desk->describe(paused));
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_reverse, desk->draft("Reverse"));
    expect_order(desk->doubled(stopped), "nails", 6);
}

// Converts the enumerator at `index` of one list of enumerators to another list.
std::string translated(std::size_t index, const std::string& from, const std::string& to) {
    const auto shape = [](const std::string& list) {
        return tenon::Shape::parse("enum<Level>:i32{" + list + ",...}");
    };
    tn_value result{};
    tenon::checked(tn_value_convert, shape(from).enumerator(index).handle(), shape(to).handle(),
                   &result);
    return tenon::Value::adopt(result).to_text();
}

TEST(Enumerators, AValueWhoseTwoNamesHavePartedIsRefused) {
    const char* const old = "off=0,info=1,pending=1";
    const char* const parted = "off=0,info=1,pending=2";
    EXPECT_FAILS(TN_OUT_OF_RANGE, "info and pending are one value", translated(2, old, parted));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "max_power and usual are one value",
                 translated(1, "low=0,max_power=1,usual=1", "low=0,max_power=1,usual=0"));
    EXPECT_EQ(translated(0, old, parted), "off");
    EXPECT_EQ(translated(2, old, "off=0,quiet=1,info=2,pending=2"), "info");
    EXPECT_EQ(translated(2, old, "off=0,quiet=1,pending=2"), "pending");
}

TEST(Enumerators, AnAliasThatMarksAnEndMayMove) {
    const char* const old = "debug=0,kMinLevel=0,info=1,LEVEL_LAST=1,count=2";
    const char* const longer = "trace=0,kMinLevel=0,debug=1,info=2,warning=3,LEVEL_LAST=3,count=4";
    EXPECT_EQ(translated(0, old, longer), "debug");
    EXPECT_EQ(translated(2, old, longer), "info");
}

TEST_F(Evolution, RequiredFieldRefusesTheBindingByName) {
    EXPECT_FAILS(TN_MISMATCH, no_floor, runtime.create<depot::Hatch>("depot.Clerk"));
}

TEST_F(Evolution, ConstStructCrossesByAddressOnlyIfTheLayoutsAgree) {
    const depot::Label label{"this side up", {1, 2}};
    EXPECT_EQ(desk->address_of_label(label), reinterpret_cast<std::uintptr_t>(&label));
    EXPECT_NE(desk->address_of_order(stopped), reinterpret_cast<std::uintptr_t>(&stopped));
}

TEST_F(Evolution, DynamicCallsFollowTheSameRules) {
    expect_order(desk.call("doubled", stopped).as<Order>(), "nails", 6);
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_pause, desk.call("describe", paused));
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_reverse, desk.call("draft", "Reverse").as<Order>());
    EXPECT_FAILS(TN_MISMATCH, no_floor, desk.call("accept", Parcel{"nails"}));
}

TEST_F(Evolution, PropertiesFollowTheSameRules) {
    board.set("order", stopped);
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_pause, board.set("order", Order{"pins", 9, Mode::Pause}));
    expect_order(board.get<Order>("order"), "nails", 3);
    board.call("post", "Reverse");
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_reverse, board.get<Order>("order"));
    EXPECT_FAILS(TN_MISMATCH, no_floor, board.set("parcel", Parcel{"nails"}));
    EXPECT_FAILS(TN_MISMATCH, no_floor, board.get<Parcel>("parcel"));
}

TEST_F(Evolution, SignalsFollowTheSameRules) {
    std::vector<Order> heard;
    const tenon::Connection connection =
        board.connect<depot::Ordered>([&](const Order& order) { heard.push_back(order); });
    board.call("post", "Stop");
    board.call("announce");
    board.emit<depot::Ordered>(stopped);
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_pause, board.emit<depot::Ordered>(paused));
    board.call("post", "Reverse");
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_reverse, board.call("announce"));
    ASSERT_EQ(heard.size(), 2U);
    expect_order(heard[0], "draft", 1);
    expect_order(heard[1], "nails", 3);
}

TEST_F(Evolution, RequiredFieldRefusesAHandlerByName) {
    EXPECT_THAT([&] { board.connect<depot::Delivered>([](const Parcel&) {}).detach(); },
                testing::ThrowsMessage<tenon::Error>(testing::HasSubstr(no_floor)));
}

TEST_F(Evolution, FunctionsFollowTheSameRules) {
    Order reply = stopped;
    const tenon::Function<Order(const Order&)> change = [&](const Order& order) {
        expect_order(order, "draft", 1);
        return reply;
    };
    board.call("post", "Stop");
    EXPECT_EQ(board.call("revise", change).as<std::string>(), "3 nails stopped in 2");
    reply = paused;
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_pause, board.call("revise", change));
    board.call("post", "Reverse");
    EXPECT_FAILS(TN_OUT_OF_RANGE, no_reverse, board.call("revise", change));
}

TEST_F(Evolution, RequiredFieldRefusesAFunctionByName) {
    const tenon::Function<void(const Parcel&)> receive = [](const Parcel&) {};
    EXPECT_THAT([&] { board.call("deliver", receive); },
                testing::ThrowsMessage<tenon::Error>(testing::HasSubstr(no_floor)));
}

struct EvolutionInAReload : test::WithJournal {
    tenon::Plugin plugin = load("depot1");
};

TEST_F(EvolutionInAReload, BoundRefStartsAndStopsConverting) {
    const auto desk = runtime.create<depot::Desk>("depot.Clerk");
    const Order order{"nails", 3, Mode::Stop};
    const auto address = reinterpret_cast<std::uintptr_t>(&order);
    EXPECT_EQ(desk->address_of_order(order), address);
    plugin.reload(test::plugin_path("depot2"));
    EXPECT_EQ(desk->describe(order), "3 nails stopped in 2");
    plugin.reload(test::plugin_path("depot1"));
    EXPECT_EQ(desk->describe(order), "3 nails stopped in 1");
    EXPECT_EQ(desk->address_of_order(order), address);
}

TEST_F(EvolutionInAReload, RequiredFieldInAnInterfaceThatIsInUseRefusesByName) {
    const auto hatch = runtime.create<depot::Hatch>("depot.Clerk");
    EXPECT_FAILS(TN_MISMATCH, no_floor, plugin.reload(test::plugin_path("depot2")));
    EXPECT_EQ(hatch->accept({"nails"}), "nails");
}

struct Probe {
    virtual ~Probe() = default;
    virtual int read() = 0;
    virtual bool is_healthy() { return true; }
};
TENON_INTERFACE(Probe, "evolution.Probe/1", read);

struct BrokenProbe : Probe {
    int read() override { return 0; }
    bool is_healthy() override { return false; }
};

TEST(UnlistedVirtual, IsRefusedRatherThanIgnored) {
    const tenon::Runtime runtime;
    EXPECT_FAILS(TN_MISMATCH, "has a virtual method that its TENON_INTERFACE does not list",
                 runtime.add_type(tenon::type<BrokenProbe>("evolution.Broken").implements<Probe>())
                     .create<Probe>());
}

} // namespace
} // namespace evolution
