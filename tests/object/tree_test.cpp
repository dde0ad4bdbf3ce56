#include <stdexcept>
#include <thread>

#include "support/types.hpp"

namespace test {
namespace {

struct Device {
    ~Device() { WithRuntime::note("destroyed"); }
    void leave() { WithRuntime::note("leaving " + tenon::self().path()); }
    void check_bus(tenon::Borrowed<> bus) const {
        if (sealed && bus) throw std::logic_error("it is sealed");
    }

    bool sealed = false;
};

struct Tree : WithRuntime {
    Tree() {
        add("t.Bus");
        runtime.add_type(tenon::type<Device>("t.Device")
                             .on_unparent<&Device::leave>()
                             .property<&Device::sealed>("sealed")
                             .link("bus", "t.Bus")
                             .link_check<&Device::check_bus>()
                             .weak_link("peer"));
    }

    tenon::Ref<> make(const tenon::Object& under, const char* name,
                      const char* type = TN_TYPE_OBJECT) const {
        tenon::Ref<> child = runtime.create(type);
        under.add_child(name, child);
        return child;
    }

    tenon::Ref<> root = runtime.root();
};

TEST_F(Tree, AParentHoldsOneReferenceUntilTheHookHasRun) {
    const tenon::Weak weak = make(root, "uart", "t.Device");
    EXPECT_EQ(root.get<tenon::Ref<>>("uart"), weak.lock());
    EXPECT_EQ(weak.lock().parent(), root);
    root.remove("uart");
    EXPECT_EQ(take_log(), (Log{"leaving /uart", "destroyed"}));

    const tenon::Ref<> kept = make(root, "uart", "t.Device");
    kept.unparent();
    kept.unparent();
    EXPECT_EQ(take_log(), Log{"leaving /uart"});
    EXPECT_FALSE(kept.parent());
    EXPECT_EQ(kept.path(), "");
}

TEST_F(Tree, ADyingParentUnparentsItsChildren) {
    tenon::Ref<> board = runtime.create(TN_TYPE_OBJECT);
    const tenon::Ref<> child = make(board, "uart", "t.Device");
    board.reset();
    EXPECT_EQ(take_log(), Log{"leaving "});
    EXPECT_FALSE(child.parent());
    root.add_child("uart", child);
    root.reset();
    runtime = {};
    EXPECT_EQ(take_log(), Log{"leaving /uart"});
}

TEST_F(Tree, RefusesASecondParentACycleAndBadNames) {
    const tenon::Ref<> top = runtime.create("t.Bus");
    const tenon::Ref<> device = make(make(top, "middle"), "device", "t.Device");
    make(top, "aside");
    EXPECT_FAILS(TN_WRONG_STATE, "cannot add x to tenon.Object: the t.Device has a parent already",
                 root.add_child("x", device));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the t.Bus would be its own ancestor",
                 device.add_child("x", top));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "its own ancestor", top.add_child("x", top));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the root cannot be a child", top.add_child("x", root));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "another runtime",
                 top.add_child("x", tenon::Runtime().create(TN_TYPE_OBJECT)));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the child is null", top.add_child("x", tenon::Ref<>()));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", make(top, "middle"));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", make(device, "bus"));
    for (const char* name : {"", ".", "..", "a/b"})
        EXPECT_FAILS(TN_INVALID_ARGUMENT, "a name may not", make(top, name));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "t.Bus.middle: it is a child", top.set("middle", nullptr));
    EXPECT_FALSE(top.parent());
}

TEST_F(Tree, LinksCheckTheirTargetsAndReadAsPaths) {
    const tenon::Ref<> bus = make(make(root, "soc"), "i2c", "t.Bus");
    const tenon::Ref<> device = make(root, "sensor", "t.Device");
    EXPECT_EQ(device.get<std::string>("bus"), "");
    for (const tenon::Value& target :
         {tenon::Value(bus), tenon::Value("/soc/i2c"), tenon::Value("i2c")}) {
        device.set("bus", nullptr);
        device.set("bus", target);
        EXPECT_EQ(device.get<std::string>("bus"), "/soc/i2c");
    }
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Device.bus: expected ref<t.Bus> but got <t.Device>",
                 device.set("bus", device));
    EXPECT_FAILS(TN_WRONG_TYPE, "it is a tenon.Object, not a t.Bus",
                 device.set_text("bus", "/soc"));
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean i2c?", device.set("bus", "/soc/i2s"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "another runtime",
                 device.set("peer", tenon::Runtime().root()));
    device.set("sealed", true);
    EXPECT_FAILS(TN_FAILED, "t.Device.bus: it is sealed",
                 device.set("bus", runtime.create("t.Bus")));
    EXPECT_EQ(device.resolve("bus"), bus);
    device.set_text("bus", "");
    EXPECT_EQ(device.get<std::string>("bus"), "");
}

TEST_F(Tree, OnlyStrongLinksHoldReferences) {
    const tenon::Ref<> device = runtime.create("t.Device");
    device.add_link("own strong");
    device.add_link("own weak", {.weak = true});
    for (const auto& [strong, weak] :
         {std::pair("bus", "peer"), std::pair("own strong", "own weak")}) {
        device.set(strong, make(root, "bus", "t.Bus"));
        device.set(weak, "/bus");
        root.remove("bus");
        EXPECT_EQ(device.resolve(weak).type_name(), "t.Bus");
        device.set(strong, nullptr);
        EXPECT_FAILS(TN_NOT_FOUND, weak, device.resolve(weak));
        EXPECT_EQ(device.get<std::string>(weak), "");
    }
}

TEST_F(Tree, AnObjectsOwnLinkMayVeto) {
    root.add_link("bus", {.target = "t.Bus"}, [](const tenon::Ref<>& bus) {
        if (!bus.parent()) throw std::logic_error("attach it first");
    });
    EXPECT_FAILS(TN_FAILED, "attach it first", root.set("bus", runtime.create("t.Bus")));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected ref<t.Bus>", root.set("bus", root));
    root.set("bus", make(root, "real", "t.Bus"));
    EXPECT_EQ(root.get<std::string>("bus"), "/real");
}

TEST_F(Tree, PathsFollowLinksButCanonicalOnesDoNot) {
    const tenon::Ref<> bus = make(make(root, "soc"), "i2c", "t.Bus");
    const tenon::Ref<> clock = make(bus, "clock");
    const tenon::Ref<> device = make(root, "sensor", "t.Device");
    device.set("bus", bus);
    EXPECT_EQ(runtime.resolve("/sensor/bus/clock"), clock);
    EXPECT_EQ(runtime.resolve("/sensor/bus/clock").path(), "/soc/i2c/clock");
    EXPECT_EQ(clock.resolve("../..//./i2c/"), bus);
    EXPECT_EQ(clock.resolve("/sensor"), device);
    EXPECT_EQ(runtime.resolve("/"), root);
    EXPECT_EQ(root.path(), "/");
    EXPECT_FAILS(TN_NOT_FOUND,
                 "cannot resolve \"/sensor/peer\": there is no child or set link peer",
                 runtime.resolve("/sensor/peer"));
    EXPECT_FAILS(TN_NOT_FOUND, "without a parent", root.resolve(".."));
    bus.unparent();
    EXPECT_EQ(clock.path(), "");
    EXPECT_EQ(runtime.resolve("/sensor/bus/clock"), clock);
}

TEST_F(Tree, PartialPathsMatchAnywhereOrAreAmbiguous) {
    const tenon::Ref<> bus = make(make(root, "a"), "bus", "t.Bus");
    const tenon::Ref<> other = make(make(make(root, "deep"), "b"), "bus");
    EXPECT_EQ(runtime.resolve("b/bus"), other);
    EXPECT_FAILS(TN_AMBIGUOUS, "2 objects match, such as /a/bus and /deep/b/bus",
                 runtime.resolve("bus"));
    make(root, "device", "t.Device").set("bus", bus); // A second way to one object is no ambiguity.
    EXPECT_EQ(runtime.resolve("bus", "t.Bus"), bus);
    EXPECT_EQ(runtime.resolve("", "t.Bus"), bus);
    EXPECT_FAILS(TN_NOT_FOUND, "no t.Device matches", runtime.resolve("bus", "t.Device"));
}

TEST_F(Tree, AStarTakesTheLowestFreeIndex) {
    const auto next = [&] { return root.add_child("cpu[*]", runtime.create("t.Bus")); };
    make(root, "cpu[1]");
    EXPECT_EQ((Log{next(), next(), next()}), (Log{"cpu[0]", "cpu[2]", "cpu[3]"}));
    for (const char* name : {"cpu[2]", "cpu[1]", "cpu[0]"}) root.remove(name);
    make(root, "cpu[0]");
    EXPECT_EQ((Log{next(), root.add_link("cpu[*]"), next()}), (Log{"cpu[1]", "cpu[2]", "cpu[4]"}));
    constexpr int count = SANITIZED ? 2'000 : 50'000;
    for (int i = 5; i < count; ++i) next();
    EXPECT_EQ(next(), "cpu[" + std::to_string(count) + "]");
}

TEST_F(Tree, ListsChildrenAndLinks) {
    const tenon::Ref<> device = runtime.create("t.Device");
    make(device, "inner", "t.Bus");
    device.set("peer", root);
    Log lines;
    for (const tenon::MemberInfo& each : device.members())
        if (each.signature.starts_with("ref"))
            lines.push_back(std::to_string(each.kind) + " " + each.name + " " + each.signature);
    EXPECT_EQ(lines, (Log{std::to_string(TN_MEMBER_LINK) + " bus ref<t.Bus>",
                          std::to_string(TN_MEMBER_WEAK_LINK) + " peer ref",
                          std::to_string(TN_MEMBER_CHILD) + " inner ref<t.Bus>"}));
}

TEST_F(Tree, AHundredThousandLevelsNeedNoStack) {
    constexpr std::size_t depth = SANITIZED ? 5'000 : 100'000;
    tenon::Ref<> leaf = root;
    for (std::size_t i = 0; i < depth; ++i) leaf = make(leaf, "x");
    const tenon::Weak weak = make(leaf, "end", "t.Device");
    leaf.reset();
    EXPECT_EQ(runtime.resolve("end").path().size(), 2 * depth + 4);
    root.remove("x");
    EXPECT_FALSE(weak.lock());

    // Upwards this time, through links.
    tenon::Ref<> head = runtime.create("t.Bus");
    const tenon::Weak tail = head;
    for (std::size_t i = 0; i < depth; ++i) {
        const tenon::Ref<> next = std::exchange(head, runtime.create("t.Bus"));
        head.set(head.add_link("next"), next);
    }
    head.reset();
    EXPECT_FALSE(tail.lock());
}

TEST_F(Tree, ThreadsMayMoveOneChildAboutWhileItsParentsDie) {
    const tenon::Ref<> child = runtime.create("t.Bus");
    const auto juggle = [&] {
        for (int i = 0; i < 2000; ++i) {
            const tenon::Ref<> holder = make(root, "holder[*]");
            const tn_status status =
                tn_object_add_child(holder.handle(), "c", child.handle(), nullptr, nullptr);
            EXPECT_TRUE(status == TN_OK || status == TN_WRONG_STATE);
            EXPECT_THAT(child.path(), testing::AnyOf("", testing::EndsWith("]/c")));
            if (i % 2 == 0) child.unparent();
            holder.unparent();
        }
    };
    {
        const std::jthread a(juggle);
        const std::jthread b(juggle);
    }
    EXPECT_FALSE(child.parent());
}

} // namespace
} // namespace test
