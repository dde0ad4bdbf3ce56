// The tree of objects, where it spans a host and the child process of an isolated plugin.
#include "remote/stations.hpp"

namespace test {
namespace {

struct GroveFixture : WithQueues {
    explicit GroveFixture(bool is_isolated)
        : plugin(is_isolated ? tenon::load_isolated(runtime, plugin_path("grove"))
                             : runtime.load(plugin_path("grove"))) {
        runtime.root().add_child("trunk", trunk);
    }

    tenon::Ref<> branch() const { return runtime.create("grove.Branch"); }

    static tenon::Ref<> grow(const tenon::Ref<>& parent, const char* name,
                             const char* type = "grove.Branch") {
        return parent.call("grow", name, type).as<tenon::Ref<>>();
    }

    template <class... Args> tenon::Ref<> ask_trunk(const char* method, Args... args) const {
        return trunk.call(method, args...).template as<tenon::Ref<>>();
    }

    tenon::Plugin plugin;
    tenon::Ref<> trunk = branch();
    tenon::Ref<> stone = runtime.create("tenon.Object");
};

// Each of these tests runs with the plugin in this process, and with the plugin isolated.
struct Grove : testing::WithParamInterface<bool>, GroveFixture {
    Grove() : GroveFixture(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(Tree, Grove, testing::Bool(),
                         [](const auto& each) { return each.param ? "Isolated" : "InProcess"; });

struct IsolatedGrove : GroveFixture {
    IsolatedGrove() : GroveFixture(true) {}

    void crash() {
        kill(tenon::process_id(plugin), SIGKILL);
        errors.take();
        ASSERT_TRUE(comes_true([&] { return !tenon::is_reachable(trunk); }));
    }
};

TEST_P(Grove, ThePluginUnparentsWhatTheHostAdded) {
    trunk.add_child("stone", stone);
    trunk.call("cut", stone);
    EXPECT_FALSE(stone.parent());
    trunk.call("cut", trunk);
    EXPECT_EQ(trunk.path(), "");
    EXPECT_EQ(trunk.get<int>("cuts"), 1);
}

TEST_P(Grove, TheHostUnparentsWhatThePluginAdded) {
    for (const char* type : {"tenon.Object", "grove.Branch"}) {
        const tenon::Ref<> twig = grow(trunk, "twig", type);
        twig.unparent();
        twig.unparent();
        EXPECT_EQ(twig.path(), "");
        if (twig.is("grove.Branch")) {
            EXPECT_EQ(twig.get<int>("cuts"), 1);
        }
    }
}

TEST_P(Grove, EachSideRemovesWhatTheOtherAdded) {
    const tenon::Ref<> twig = grow(trunk, "twig");
    trunk.remove("twig");
    EXPECT_EQ(twig.get<int>("cuts"), 1);
    trunk.add_child("twig", twig);
    trunk.call("prune", trunk, "twig");
    EXPECT_EQ(twig.get<int>("cuts"), 2);
    EXPECT_FAILS(TN_NOT_FOUND, "cannot remove twig", trunk.call("prune", trunk, "twig"));
    trunk.call("prune", runtime.root(), "trunk");
    EXPECT_FALSE(trunk.parent());
}

TEST_P(Grove, AnObjectHasOneParent) {
    const tenon::Ref<> twig = grow(trunk, "twig");
    EXPECT_FAILS(TN_WRONG_STATE, "has a parent already", stone.add_child("x", twig));
    EXPECT_FAILS(TN_WRONG_STATE, "has a parent already", trunk.call("graft", branch(), "x", trunk));
    trunk.call("graft", twig, "stone", stone);
    EXPECT_FAILS(TN_WRONG_STATE, "has a parent already", runtime.root().add_child("x", stone));
    EXPECT_EQ(stone.path(), "/trunk/twig/stone");
}

TEST_P(Grove, ANameIsGivenOnce) {
    grow(trunk, "twig[*]");
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", trunk.add_child("twig[0]", stone));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", trunk.add_property("twig[0]", 1));
    EXPECT_EQ(trunk.add_child("twig[*]", stone), "twig[1]");
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", grow(trunk, "twig[1]"));
    EXPECT_EQ(grow(trunk, "twig[*]").path(), "/trunk/twig[2]");
}

TEST_P(Grove, NoObjectIsItsOwnAncestor) {
    const tenon::Ref<> top = branch();
    const tenon::Ref<> twig = grow(top, "twig");
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "own ancestor", twig.add_child("x", top));
    twig.add_child("stone", stone);
    const tenon::Ref<> low = branch();
    stone.add_child("low", low);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "own ancestor", stone.add_child("x", top));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "own ancestor", trunk.call("graft", low, "x", top));
}

TEST_P(Grove, BothSidesSeeEveryMember) {
    grow(trunk, "a");
    trunk.add_child("b", stone);
    trunk.add_property("age", 3);
    EXPECT_EQ(trunk.call("children").as<std::string>(), "ab");
    EXPECT_EQ(std::ranges::count(trunk.members(), TN_MEMBER_CHILD, &tenon::MemberInfo::kind), 2);
    EXPECT_EQ(ask_trunk("read", "b"), stone);
    trunk.call("write", "age", 4);
    EXPECT_EQ(trunk.get<int>("age"), 4);
}

TEST_P(Grove, ThePluginAddsToTheHostsRoot) {
    EXPECT_EQ(ask_trunk("root"), runtime.root());
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name",
                 trunk.call("graft", runtime.root(), "trunk", branch()));
    runtime.create("grove.Volunteer");
    plugin.reload();
    EXPECT_EQ(runtime.resolve("/volunteer").type_name(), "grove.Volunteer");
    EXPECT_EQ(ask_trunk("search", "/volunteer"), runtime.resolve("/volunteer"));

    trunk.unparent();
    trunk = nullptr;
    plugin.unload();
    EXPECT_FALSE(plugin.wait_unmapped(0s));
    runtime.root().remove("volunteer");
    EXPECT_TRUE(plugin.wait_unmapped(patience));
}

TEST_P(Grove, StartAndStopHooksChangeTheHostsTreeInAReload) {
    const tenon::Ref<> tenant = runtime.create("grove.Tenant");
    grow(tenant.parent().resolve("trunk"), "twig");
    plugin.reload();
    EXPECT_EQ(runtime.resolve("/tenant"), tenant);
    tenant.stop();
    EXPECT_EQ(tenant.path(), "");
}

TEST_P(Grove, AnAdoptedObjectKeepsItsPlaceInAReload) {
    trunk.call("graft", grow(trunk, "twig"), "stone", stone);
    plugin.reload();
    EXPECT_EQ(stone.path(), "/trunk/twig/stone");
    EXPECT_EQ(ask_trunk("find", "twig/stone"), stone);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", grow(trunk.resolve("twig"), "stone"));
    trunk.remove("twig");
    EXPECT_TRUE(comes_true([&] { return !stone.parent(); }));
}

TEST_P(Grove, AReloadKeepsEdgesBetweenObjectsThatMoveAndObjectsThatStay) {
    const tenon::Ref<> twig = branch();
    trunk.call("graft", grow(trunk, "stump", "grove.Stump"), "twig", twig);
    for (int round = 0; round < 2; ++round) {
        plugin.reload();
        EXPECT_EQ(trunk.resolve("stump").resolve("twig"), twig);
        EXPECT_EQ(ask_trunk("find", "stump/twig"), twig);
        EXPECT_EQ(runtime.resolve("twig"), twig);
        EXPECT_EQ(twig.path(), "/trunk/stump/twig");
        EXPECT_EQ(twig.get<int>("cuts"), 0);
    }
}

TEST_P(Grove, APartialPathMatchesInBothProcesses) {
    const tenon::Ref<> twig = grow(trunk, "twig");
    const tenon::Ref<> stump = grow(twig, "stump", "grove.Stump");
    stump.add_child("stone", stone);
    const tenon::Ref<> outside = branch();
    grow(outside, "twig");
    EXPECT_EQ(runtime.resolve("twig"), twig);
    EXPECT_EQ(runtime.resolve("stone"), stone);
    EXPECT_EQ(runtime.resolve("trunk/twig/stump/stone"), stone);
    EXPECT_EQ(runtime.resolve("", "grove.Stump"), stump);
    EXPECT_EQ(ask_trunk("search", "twig/stump"), stump);
    runtime.root().add_child("twig", runtime.create("tenon.Object"));
    EXPECT_FAILS(TN_AMBIGUOUS, "such as /trunk/twig and /twig", runtime.resolve("twig"));
}

TEST_P(Grove, AnErrorNamesThePathOnce) {
    EXPECT_FAILS(TN_NOT_FOUND, "cannot resolve \"/trunk/x\": there is no child",
                 runtime.resolve("/trunk/x"));
    EXPECT_FAILS(TN_NOT_FOUND, "cannot resolve \"../x\": there is no child",
                 trunk.call("find", "../x"));
}

TEST_F(IsolatedGrove, RefusesWhatTheHostWouldNotSee) {
    EXPECT_FAILS(TN_WRONG_STATE, "can add only children", trunk.call("label", stone));
    trunk.unparent();
    trunk = nullptr;
    plugin.unload();
    setenv("GROVE_PUBLISHES", "1", 1); // NOLINT(*-mt-unsafe)
    EXPECT_FAILS(TN_INIT_FAILED, "while it loads",
                 tenon::load_isolated(runtime, plugin_path("grove")));
    unsetenv("GROVE_PUBLISHES"); // NOLINT(*-mt-unsafe)
}

TEST_F(IsolatedGrove, ARestoredChildCanBePutBack) {
    const tenon::Ref<> seedling = runtime.create("grove.Seedling");
    const tenon::Ref<> leaf = seedling.resolve("leaf");
    const tenon::Value seedling_state = seedling.state();
    const tenon::Value leaf_state = leaf.state();
    crash();
    EXPECT_EQ(runtime.resolve("trunk"), trunk);
    tenon::revive(seedling, seedling_state);
    tenon::revive(leaf, leaf_state);
    EXPECT_FALSE(leaf.parent());
    seedling.remove("leaf");
    seedling.add_child("leaf", leaf);
    EXPECT_EQ(seedling.resolve("leaf"), leaf);

    crash();
    EXPECT_FAILS(TN_ALREADY_EXISTS, "has added leaf again",
                 tenon::revive(seedling, seedling_state));
    EXPECT_FALSE(tenon::is_reachable(seedling));
}

TEST_F(IsolatedGrove, ARestoredObjectHasThePlaceThatItsHookGaveIt) {
    const tenon::Ref<> volunteer = runtime.create("grove.Volunteer");
    const tenon::Value state = volunteer.state();
    crash();
    EXPECT_FAILS(TN_ALREADY_EXISTS, "cannot add volunteer", tenon::revive(volunteer, state));
    volunteer.unparent();
    tenon::revive(volunteer, state);
    EXPECT_EQ(runtime.resolve("/volunteer"), volunteer);
}

TEST_F(IsolatedGrove, ARestoredObjectSeesWhatTheHostHadAdded) {
    trunk.add_child("stone", stone);
    const tenon::Value state = trunk.state();
    crash();
    tenon::revive(trunk, state);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "of that name", grow(trunk, "stone"));
    trunk.call("cut", trunk);
    EXPECT_EQ(trunk.path(), "");
}

TEST_F(IsolatedGrove, OnlyOneProcessGetsANameThatBothAddAtOnce) {
    trunk.add_child("stone", stone);
    for (int i = 0; i < 100; ++i) {
        const std::string name = "twig" + std::to_string(i);
        const tenon::Ref<> own = runtime.create("tenon.Object");
        const tenon::Future<void> theirs = queue.submit([&] { grow(trunk, name.c_str()); });
        const bool host_has_won =
            !fails_with(TN_ALREADY_EXISTS, "of that name", [&] { trunk.add_child(name, own); });
        const bool plugin_has_won =
            !fails_with(TN_ALREADY_EXISTS, "of that name", [&] { theirs.get(); });
        ASSERT_NE(host_has_won, plugin_has_won) << name;
    }
}

using ServedGrove = WithQueues;

TEST_F(ServedGrove, UnparentingAServersObjectIsReported) {
    const TemporaryDirectory directory;
    const tenon::Runtime other;
    other.root().add_child("stone", other.create("tenon.Object"));
    const tenon::Server server = tenon::serve(
        other, "unix:" + (directory.path() / "socket").native(), {.queue = other.global_queue()});
    const tenon::Ref<> stone = tenon::connect(runtime, server.address()).resolve("/stone");
    stone.unparent();
    EXPECT_THAT(errors.take(), testing::HasSubstr("its parent is in a server"));
    EXPECT_EQ(stone.path(), "/stone");
}

} // namespace
} // namespace test
