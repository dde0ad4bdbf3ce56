#include "plugins/zoo.hpp"
#include "support/types.hpp"

namespace test {
namespace {

struct Interfaces : WithRuntime {
    tenon::Type declare(const char* name, std::vector<tn_member> members = {}) const {
        members.push_back(parent(TN_TYPE_INTERFACE));
        return add(name, members);
    }

    static void add_later(const tenon::Type& type, const std::vector<tn_member>& members) {
        const tn_type_desc desc = describe(nullptr, members);
        ok(tn_type_add_interface, type.handle(), nullptr, &desc);
    }

    static tn_member needs(const char* name) { return member(TN_MEMBER_PREREQUISITE, name); }

    template <int Number> static tn_member gives(tn_member_kind kind, const char* name) {
        return code(kind, [](void*) { return Number; }, name, "i32()");
    }
};

void log_table(tn_table* table, const char* data) {
    WithRuntime::note(std::string(data) + " " + tn_type_name(tn_table_type(table)));
}

TEST_F(Interfaces, AreNeitherCreatedNorExtended) {
    const tenon::Type face = declare("I");
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot create I: it is an interface", face.create());
    EXPECT_FAILS(TN_WRONG_TYPE, "its parent I is an interface",
                 add("t.Heir", {parent("I")}).create());
    add("t.User", {interface("Undeclared")});
    EXPECT_FAILS(TN_WRONG_TYPE, "Undeclared is an interface; t.User is a type",
                 runtime.create("Undeclared"));
    EXPECT_FAILS(TN_WRONG_TYPE, "Undeclared is an interface",
                 add("t.Other", {parent("Undeclared")}).create());
    EXPECT_FAILS(TN_WRONG_TYPE, "t.User is not an interface",
                 add("t.Muddled", {interface("t.User")}).create());
}

TEST_F(Interfaces, PassToDescendantsAndAreListedBothWays) {
    const tenon::Type face = declare("I", {member(TN_MEMBER_OWN_METHOD, "one", "i32()")});
    add("t.Base", {interface("J"), interface("I"), gives<1>(TN_MEMBER_METHOD, "one")});
    const tenon::Type child = add("t.Child", {parent("t.Base"), interface("K")});
    EXPECT_EQ(child.interfaces(), (Log{"I", "J", "K"}));
    EXPECT_EQ(names_of(runtime.types("I")), (Log{"t.Base", "t.Child"}));
    EXPECT_TRUE(child.create().is(face));
    EXPECT_FALSE(runtime.root().is(face));
    EXPECT_EQ(child.create().call("one").as<int>(), 1);
    EXPECT_EQ(face.members().at(0).signature, "i32()");
    EXPECT_FAILS(TN_MISMATCH, "I: method one is f64() here and i32()",
                 add("t.Skewed", {interface("I"),
                                  code(
                                      TN_MEMBER_METHOD, [](void*) { return 1.0; }, "one", "f64()")})
                     .create());
}

TEST_F(Interfaces, PrerequisitesMustHoldTransitively) {
    add("t.Device");
    declare("Readable", {needs("t.Device"), needs("Closable")});
    declare("Seekable", {needs("Readable")});
    const auto seekable = interface("Seekable");
    EXPECT_FAILS(TN_WRONG_TYPE, "Seekable is only for types that are a Readable",
                 add("A", {parent("t.Device"), seekable}).create());
    EXPECT_FAILS(TN_WRONG_TYPE, "Seekable is only for types that are a t.Device",
                 add("B", {seekable, interface("Readable"), interface("Closable")}).create());
    EXPECT_FAILS(TN_WRONG_TYPE, "Seekable is only for types that are a Closable",
                 add("C", {parent("t.Device"), seekable, interface("Readable")}).create());
    const tenon::Type base = add("D", {parent("t.Device"), interface("Closable")});
    EXPECT_TRUE(add("E", {parent("D"), interface("Readable"), seekable}).create());
    EXPECT_FAILS(TN_WRONG_TYPE, "only for types that are a Readable", add_later(base, {seekable}));
    EXPECT_FALSE(base.is("Seekable") || base.create().is("Seekable"));
}

TEST_F(Interfaces, BadPrerequisitesAreRefused) {
    declare("Hen", {needs("Egg")});
    declare("Egg", {needs("Hen")});
    EXPECT_FAILS(TN_WRONG_STATE, "cycle", add("A", {interface("Hen"), interface("Egg")}).create());

    add("t.One");
    add("t.Two", {parent("t.One")});
    declare("NeedsOne", {needs("t.One")});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cannot require the type t.Two as well as t.One",
                 declare("Both", {needs("t.One"), needs("t.Two")}).members());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "as well as t.One",
                 declare("Indirect", {needs("NeedsOne"), needs("t.Two")}).members());

    add("B", {interface("Late")}).create();
    EXPECT_FAILS(TN_WRONG_STATE, "a type implements it already", declare("Late", {needs("t.One")}));
    EXPECT_FALSE(runtime.try_type("Late"));
}

TEST_F(Interfaces, TablesStartFromTheParentsOrTheDefault) {
    const auto set_two = [](tn_table* table, const char* data) {
        log_table(table, data);
        ok(tn_table_set, table, "two", "i32()", reinterpret_cast<tn_fn>(+[](void*) { return 20; }));
    };
    declare("I",
            {gives<10>(TN_MEMBER_OWN_METHOD, "one"), member(TN_MEMBER_OWN_METHOD, "none", "i32()"),
             hook(TN_MEMBER_CLASS_INIT, set_two, "default")});
    add("t.Base", {interface("I"), gives<11>(TN_MEMBER_METHOD, "one")});
    add("t.Child", {parent("t.Base"), interface("I"), gives<22>(TN_MEMBER_METHOD, "two")});
    add("t.Plain", {interface("I")});
    EXPECT_EQ(take_log(), Log{});
    const auto both = [&](const char* type) {
        const tenon::Ref<> object = runtime.create(type);
        return std::pair(object.call("one").as<int>(), object.call("two").as<int>());
    };
    EXPECT_EQ(both("t.Child"), std::pair(11, 22));
    EXPECT_EQ(both("t.Base"), std::pair(11, 20));
    EXPECT_EQ(both("t.Plain"), std::pair(10, 20));
    EXPECT_EQ(runtime.create("t.Child").call("t.Base.two").as<int>(), 20);
    EXPECT_FAILS(TN_NOT_FOUND, "t.Plain has no method none",
                 runtime.create("t.Plain").call("none"));
    EXPECT_EQ(take_log(), Log{"default I"});
}

TEST_F(Interfaces, InitialiseBetweenTheClassHooksAndFinaliseInReverse) {
    const auto log = [](void*, const char* data) { note(data); };
    declare("I", {hook(TN_MEMBER_BASE_INIT, log_table, "+face base"),
                  hook(TN_MEMBER_BASE_FINI, log_table, "-face base"),
                  hook(TN_MEMBER_CLASS_FINI, log_table, "-default")});
    add("T", {interface("I"), hook(TN_MEMBER_TABLE_INIT, log_table, "+table"),
              hook(TN_MEMBER_TABLE_FINI, log_table, "-table"),
              hook(TN_MEMBER_CLASS_INIT, log, "+class"), hook(TN_MEMBER_CLASS_FINI, log, "-class"),
              hook(TN_MEMBER_BASE_INIT, log, "+base"), hook(TN_MEMBER_BASE_FINI, log, "-base")})
        .create();
    EXPECT_EQ(take_log(), (Log{"+face base I", "+base", "+face base T", "+class", "+table T"}));
    runtime = {};
    EXPECT_EQ(take_log(),
              (Log{"-table T", "-class", "-face base T", "-base", "-default I", "-face base I"}));
}

TEST_F(Interfaces, ALateOneReachesExistingObjectsAndDescendants) {
    const tenon::Type base = add("t.Base");
    const tenon::Ref<> child = add("t.Child", {parent("t.Base")}).create();
    const tenon::Ref<> own =
        add("t.Own", {parent("t.Base"), interface("I"), gives<2>(TN_MEMBER_METHOD, "one")})
            .create();
    const std::vector<tn_member> late = {interface("I"), gives<1>(TN_MEMBER_METHOD, "one"),
                                         hook(TN_MEMBER_TABLE_INIT, log_table, "init")};
    EXPECT_FALSE(child.is("I"));
    add_later(base, late);
    EXPECT_EQ(take_log(), Log{"init t.Base"});
    EXPECT_EQ(child.call("one").as<int>(), 1);
    EXPECT_EQ(own.call("one").as<int>(), 2);
    EXPECT_TRUE(add("t.Newer", {parent("t.Child")}).create().is("I"));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "cannot add I to t.Base: it has that interface already",
                 add_later(base, late));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "already", add_later(child.type(), late));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "member 1 does not belong",
                 add_later(base, {interface("J"), member(TN_MEMBER_FINAL)}));
    EXPECT_EQ(take_log(), Log{});
}

TEST_F(Interfaces, ALateOneThatFailsChangesNothing) {
    const tenon::Type type = add("T");
    const auto refuse =
        code(TN_MEMBER_TABLE_INIT, [](void*, void*) { tn_raise(tn_error_new(TN_FAILED, "no")); });
    EXPECT_FAILS(TN_FAILED, "cannot add I to T: I: no", add_later(type, {interface("I"), refuse}));
    EXPECT_FALSE(type.is("I") || type.create().is("I"));
    add_later(type, {interface("I")});
    EXPECT_TRUE(type.is("I"));
}

TEST_F(Interfaces, ATypeHasAtMost256) {
    std::vector<tn_member> members(256);
    for (std::size_t i = 0; i < members.size(); ++i)
        members[i] = interface(tenon::Quark("I" + std::to_string(i)).text());
    EXPECT_TRUE(add("t.Full", members).create().is("I255"));
    EXPECT_FAILS(TN_LIMIT, "256 interfaces",
                 add("t.Over", {parent("t.Full"), interface("More")}).create());
    EXPECT_FAILS(TN_LIMIT, "256 interfaces",
                 add_later(runtime.type(TN_TYPE_OBJECT), {interface("More")}));
}

struct Measured {
    virtual ~Measured() = default;
    virtual std::string unit() const { return "items"; }
};
TENON_INTERFACE(Measured, "t.Measured/1", unit);

TEST_F(Interfaces, TheirOwnBodiesDoNotReplaceAParentsMethod) {
    struct Bytes : Measured {
        std::string unit() const override { return "bytes"; }
    };
    struct Silent : Measured {};
    runtime.add_type(tenon::type<Bytes>("t.Bytes").implements<Measured>());
    EXPECT_EQ(
        runtime.add_type(tenon::type<Silent>("t.Heir").extends("t.Bytes").implements<Measured>())
            .create<Measured>()
            ->unit(),
        "bytes");
    EXPECT_EQ(runtime.add_type(tenon::type<Silent>("t.Alone").implements<Measured>())
                  .create<Measured>()
                  ->unit(),
              "items");
}

TEST_F(Interfaces, AreDeclaredInCppWithTheirPrerequisites) {
    struct Voice : Speaker {
        std::string speak() const override { return "hi"; }
        int legs() const override { return 0; }
    };
    runtime.add_type(tenon::interface_type<Speaker>().prerequisite("t.Living"));
    add("t.Living");
    EXPECT_FAILS(TN_WRONG_TYPE, "zoo.Speaker/1 is only for types that are a t.Living",
                 runtime.add_type(tenon::type<Voice>("t.Radio").implements<Speaker>()).create());
    EXPECT_EQ(
        runtime.add_type(tenon::type<Voice>("t.Child").extends("t.Living").implements<Speaker>())
            .create<Speaker>()
            ->speak(),
        "hi");
}

} // namespace
} // namespace test
