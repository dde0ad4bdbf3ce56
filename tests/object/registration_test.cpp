#include "support/types.hpp"

namespace test {
namespace {

using Registration = WithRuntime;

TEST_F(Registration, CopiesItsDescriptor) {
    std::string name = "t.Copied";
    std::string property = "size";
    std::vector<tn_member> members = {member(TN_MEMBER_PROPERTY, property.c_str(), "i32"),
                                      code(TN_MEMBER_GETTER, [](void*) { return 7; })};
    const tenon::Type type = add(name, members);
    name.assign(8, 'x');
    property.assign(4, 'x');
    members.assign(2, {});
    EXPECT_EQ(runtime.type("t.Copied"), type);
    EXPECT_EQ(type.create().get<int>("size"), 7);
}

TEST_F(Registration, UnknownNamesGiveNull) {
    EXPECT_FALSE(runtime.try_type("t.Nothing"));
    EXPECT_FALSE(runtime.try_type(""));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the type is null", tenon::Type().create());
}

TEST_F(Registration, RefusesAnEmptyOrTakenName) {
    const tenon::Type first = add("t.Taken");
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a type's name is empty", add(""));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "t.Taken (the host) is exported twice",
                 add("t.Taken", {member(TN_MEMBER_ABSTRACT)}));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "tenon.Object", add(TN_TYPE_OBJECT));
    EXPECT_TRUE(first.create());
    EXPECT_FALSE(tenon::Runtime().try_type("t.Taken")) << "it belongs to one runtime";
}

TEST_F(Registration, AMalformedMemberIsNamedAndRegistersNothing) {
    const auto getter = code(TN_MEMBER_GETTER, [](void*) { return 0; });
    const auto setter = code(TN_MEMBER_SETTER, [](void*, int) {});
    const auto size = member(TN_MEMBER_PROPERTY, "size", "i32");
    const std::pair<std::vector<tn_member>, const char*> cases[] = {
        {{size, size}, "t.Bad.size: the property is listed twice"},
        {{size, member(TN_MEMBER_LINK, "size")}, "t.Bad.size: the property is listed twice"},
        {{getter}, "type t.Bad, member 0: no property comes before it"},
        {{member(TN_MEMBER_PROPERTY, "size", "int")}, "t.Bad.size: bad signature"},
        {{size, getter, member(TN_MEMBER_STORED)},
         "t.Bad.size: a stored property needs a getter and a setter"},
        {{size, setter, member(TN_MEMBER_DEFAULT, "", "many")},
         "size: expected i32 but got the string \"many\""},
        {{size, setter, member(TN_MEMBER_MAXIMUM, "", "5"), member(TN_MEMBER_DEFAULT, "", "6")},
         "t.Bad.size: its default: 6 is out of range: the maximum is 5"},
        {{size, member(TN_MEMBER_MINIMUM, "", "2"), member(TN_MEMBER_MAXIMUM, "", "1")},
         "its range is empty"},
        {{size, sized(TN_MEMBER_FIELD, 8)}, "a field of 8 bytes cannot hold i32"},
        {{member(TN_MEMBER_OWN_METHOD, "run", "void()")}, "run: its function is null"},
        {{parent("a"), parent("b")}, "listed twice"},
        {{sized(TN_MEMBER_STATE, 8, 3)}, "not a power of two"},
        {{sized(TN_MEMBER_STATE, SIZE_MAX)}, "1 TiB at most"},
        {{member(TN_MEMBER_PREREQUISITE, "t.Any/1")}, "only an interface has prerequisites"},
    };
    for (const auto& [members, message] : cases) {
        try {
            add("t.Bad", members);
            ADD_FAILURE() << "no error like: " << message;
        } catch (const tenon::Error& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr(message));
        }
        EXPECT_FALSE(runtime.try_type("t.Bad"));
    }
}

TEST_F(Registration, ParentsAreResolvedAtFirstUse) {
    const tenon::Type child = add("t.Child", {parent("t.Parent")});
    EXPECT_FAILS(TN_NOT_FOUND, "class of t.Child (the host): its parent: there is no type t.Parent",
                 child.create());
    EXPECT_FAILS(TN_NOT_FOUND, "the parent of t.Child is t.Parent", child.ancestors());
    EXPECT_FALSE(child.is(TN_TYPE_OBJECT));
    add("t.Parent");
    EXPECT_TRUE(child.create().is("t.Parent"));
}

TEST_F(Registration, CyclicParentsAreRefused) {
    const tenon::Type a = add("t.A", {parent("t.B")});
    add("t.B", {parent("t.A")});
    EXPECT_FAILS(TN_WRONG_STATE, "cycle", a.create());
    EXPECT_FAILS(TN_WRONG_STATE, "cycle", a.ancestors());
    EXPECT_FAILS(TN_WRONG_STATE, "cycle", add("t.Own", {parent("t.Own")}).create());
}

TEST_F(Registration, ATypeHasAtMost255Ancestors) {
    const auto name = [](int depth) {
        return depth == 0 ? TN_TYPE_OBJECT : "t.Depth" + std::to_string(depth);
    };
    for (int depth = 1; depth <= 5000; ++depth) add(name(depth), {parent(name(depth - 1).c_str())});
    EXPECT_FAILS(TN_LIMIT, "255 ancestors at most", runtime.create(name(5000)));
    EXPECT_FAILS(TN_LIMIT, "255 ancestors at most", runtime.create(name(256)));
    const tenon::Ref<> deepest = runtime.create(name(255));
    EXPECT_FAILS(TN_LIMIT, "255 ancestors at most", runtime.create(name(256)));
    EXPECT_FAILS(TN_LIMIT, "255 ancestors at most", runtime.type(name(256)).ancestors());
    EXPECT_EQ(deepest.type().ancestors().size(), 256U);
    for (int depth = 0; depth <= 255; ++depth) EXPECT_TRUE(deepest.is(runtime.type(name(depth))));
}

TEST_F(Registration, FundamentalsHaveSmallIdsAndNoParent) {
    const tenon::Type own = add("t.Fundamental", {member(TN_MEMBER_FUNDAMENTAL)});
    const tenon::Type derived = add("t.Derived");
    EXPECT_EQ(names_of(own.ancestors()), Log{"t.Fundamental"});
    EXPECT_EQ(tn_type_id(runtime.type(TN_TYPE_OBJECT).handle()), 1U);
    EXPECT_EQ(tn_type_id(own.handle()), 4U);
    EXPECT_GT(tn_type_id(derived.handle()), TN_LAST_FUNDAMENTAL_ID);
    for (const tenon::Type& type : {own, derived})
        EXPECT_EQ(tn_runtime_try_type_id(runtime.handle(), tn_type_id(type.handle())),
                  type.handle());
    EXPECT_EQ(tn_runtime_try_type_id(runtime.handle(), 0), nullptr);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a fundamental has no parent",
                 add("t.Both", {member(TN_MEMBER_FUNDAMENTAL), parent("t.Derived")}));

    for (int id = 5; id <= 255; ++id)
        add("t.F" + std::to_string(id), {member(TN_MEMBER_FUNDAMENTAL)});
    EXPECT_FAILS(TN_LIMIT, "255 fundamentals", add("t.F256", {member(TN_MEMBER_FUNDAMENTAL)}));
}

TEST_F(Registration, DescendantsHaveTheirFundamentalsTraits) {
    const auto fundamental = member(TN_MEMBER_FUNDAMENTAL);
    const auto classed = member(TN_MEMBER_CLASSED);
    const auto instantiable = member(TN_MEMBER_INSTANTIABLE);
    const auto derivable = member(TN_MEMBER_DERIVABLE);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "instantiable but not classed",
                 add("t.X", {fundamental, instantiable}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "only a fundamental", add("t.X", {classed}));

    add("t.Sealed", {fundamental, classed, instantiable});
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Sealed is not derivable",
                 add("t.SealedChild", {parent("t.Sealed")}).create());

    add("t.Flat", {fundamental, classed, instantiable, derivable});
    const tenon::Type flat_child = add("t.FlatChild", {parent("t.Flat")});
    EXPECT_FALSE(flat_child.create().is(TN_TYPE_OBJECT));
    std::uint32_t traits = 0;
    ok(tn_type_traits, flat_child.handle(), &traits);
    EXPECT_EQ(traits, TN_TRAIT_CLASSED | TN_TRAIT_INSTANTIABLE | TN_TRAIT_DERIVABLE);
    EXPECT_FAILS(TN_WRONG_TYPE, "not deep-derivable",
                 add("t.FlatGrandchild", {parent("t.FlatChild")}).create());

    add("t.Bare", {fundamental, derivable, member(TN_MEMBER_DEEP_DERIVABLE)});
    add("t.BareChild", {parent("t.Bare")});
    const tenon::Type grandchild = add("t.BareGrandchild", {parent("t.BareChild")});
    const tn_class* klass = nullptr;
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot create t.BareGrandchild: it is not instantiable",
                 grandchild.create());
    EXPECT_FAILS(TN_WRONG_TYPE, "is not classed",
                 ok(tn_type_retain_class, grandchild.handle(), &klass));
}

TEST_F(Registration, AbstractAndFinalAreEnforcedAndNotInherited) {
    const tenon::Type base = add("t.Abstract", {member(TN_MEMBER_ABSTRACT)});
    const tenon::Type leaf = add("t.Final", {parent("t.Abstract"), member(TN_MEMBER_FINAL)});
    EXPECT_TRUE(leaf.create());
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot create t.Abstract: it is abstract", base.create());
    EXPECT_TRUE(base.is_abstract() && !base.is_final() && leaf.is_final() && !leaf.is_abstract());
    EXPECT_FAILS(TN_WRONG_TYPE, "its parent t.Final is final",
                 add("t.Beyond", {parent("t.Final")}).create());
}

TEST_F(Registration, ListsAncestorsChildrenAndDescendants) {
    const tenon::Type leaf = add("t.Leaf", {parent("t.Left")});
    add("t.Right", {parent("t.Top")});
    add("t.Left", {parent("t.Top"), interface("t.Face/1"), member(TN_MEMBER_ABSTRACT)});
    const tenon::Type top = add("t.Top", {member(TN_MEMBER_DESCRIPTION, "", "The top.")});
    EXPECT_EQ(top.description(), "The top.");
    EXPECT_EQ(names_of(leaf.ancestors()), (Log{"t.Leaf", "t.Left", "t.Top", TN_TYPE_OBJECT}));
    EXPECT_EQ(names_of(top.children()), (Log{"t.Left", "t.Right"}));
    EXPECT_EQ(names_of(runtime.types("t.Top")), (Log{"t.Leaf", "t.Left", "t.Right", "t.Top"}));
    EXPECT_EQ(names_of(runtime.types("t.Top", tenon::Abstract::Exclude)),
              (Log{"t.Leaf", "t.Right", "t.Top"}));
    EXPECT_EQ(names_of(runtime.types("t.Face/1")), (Log{"t.Leaf", "t.Left"}));
    EXPECT_EQ(names_of(runtime.types("t.Face/1", tenon::Abstract::Exclude)), Log{"t.Leaf"});
    EXPECT_EQ(names_of(runtime.types("t.Never heard of")), Log{});
    EXPECT_THAT(names_of(runtime.types()), testing::IsSupersetOf({"t.Top", TN_TYPE_BOXED}));
    EXPECT_EQ(tn_type_peek_class(top.handle()), nullptr) << "no question builds a class";
}

TEST(Quarks, InternEqualStringsOnce) {
    EXPECT_FALSE(tenon::Quark::find("a string that is new"));
    EXPECT_FALSE(tenon::Quark::find("a string that is new")) << "finding does not intern";
    const tenon::Quark quark(std::string("a string that is new"));
    EXPECT_NE(quark.handle(), 0U);
    EXPECT_EQ(quark, tenon::Quark("a string that is new"));
    EXPECT_EQ(quark, tenon::Quark::find("a string that is new"));
    EXPECT_NE(quark, tenon::Quark("a string that is news"));
    EXPECT_STREQ(quark.text(), "a string that is new");
    EXPECT_EQ(tenon::Quark().text(), nullptr);
    EXPECT_STREQ(tenon::Quark("").text(), "");
}

TEST_F(Registration, TypeDataIsReplacedAndNotInherited) {
    const tenon::Type base = add("t.Base");
    const tenon::Type child = add("t.Child", {parent("t.Base")});
    const tenon::Quark key("icon");
    tenon::Ref<> held = child.create();
    const tenon::Weak weak = held;
    base.set_data(key, std::exchange(held, nullptr));
    EXPECT_EQ(base.data(key).as<tenon::Ref<>>(), weak.lock());
    EXPECT_EQ(child.data(key).kind(), TN_KIND_NONE);
    EXPECT_EQ(base.data(tenon::Quark("other")).kind(), TN_KIND_NONE);
    base.set_data(key, "second");
    EXPECT_EQ(base.data(key).as<std::string>(), "second");
    EXPECT_FALSE(weak.lock());
}

} // namespace
} // namespace test
