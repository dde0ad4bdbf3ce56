// Functions and boxes are objects without a type. Whatever needs a type must refuse them cleanly.
#include "support/types.hpp"

namespace test {
namespace {

struct Untyped : WithRuntime, testing::WithParamInterface<std::string> {
    tenon::Ref<> make() const {
        if (GetParam() == "function")
            return tenon::Ref<>::share(tenon::Function<void()>([] {}).handle());
        static int contents = 0;
        const auto copy = [](const void*) -> void* { return &contents; };
        const tn_boxed_desc desc{sizeof desc, 0, nullptr, "t.Contents", copy, [](void*) {}};
        tn_object* box = nullptr;
        ok(tn_boxed_new, nullptr, &desc, TN_BOX_COPY, &contents, &box);
        return tenon::Ref<>::adopt(box);
    }

    tenon::Ref<> object = make();
};

TEST_P(Untyped, HasNoTypeAndNoClass) {
    EXPECT_EQ(tn_object_type_name(object.handle()), GetParam());
    EXPECT_EQ(tn_object_type(object.handle()), nullptr);
    EXPECT_EQ(tn_object_class(object.handle()), nullptr);
    EXPECT_EQ(tn_object_cast(object.handle(), runtime.type(TN_TYPE_OBJECT).handle()), nullptr);
    EXPECT_EQ(tn_object_cast_named(object.handle(), TN_TYPE_OBJECT), nullptr);
    EXPECT_EQ(tn_dispatch_type_code(object.handle()), TN_DISPATCH_NONE);
    EXPECT_EQ(tn_object_parent(object.handle()), nullptr);
}

TEST_P(Untyped, HasNoMembers) {
    EXPECT_THAT(object.members(), testing::IsEmpty());
    EXPECT_FAILS(TN_NOT_FOUND, GetParam() + " has no method speak", object.call("speak"));
    EXPECT_FAILS(TN_NOT_FOUND, GetParam() + " has no property notify", object.get<int>("notify"));
    EXPECT_FAILS(TN_NOT_FOUND, GetParam() + " has no property size", object.set("size", 1));
    for (const char* signal : {TN_SIGNAL_NOTIFY, "a name that has no quark"})
        EXPECT_FAILS(TN_NOT_FOUND, GetParam() + " has no signal",
                     ok(tn_object_emit, object.handle(), signal, nullptr, nullptr, 0U, nullptr));
}

TEST_P(Untyped, ImplementsNoInterface) {
    const tn_view_desc desc{sizeof desc, "t.Empty/1", nullptr, 0, 0};
    const tn_view* view = nullptr;
    ok(tn_view_intern, &desc, &view);
    const tn_slot* slots = nullptr;
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot use " + GetParam() + " as t.Empty/1: it does not implement",
                 ok(tn_object_bind, object.handle(), view, nullptr, &slots));
    EXPECT_FAILS(TN_WRONG_TYPE, GetParam() + " does not descend from tenon.Object",
                 ok(tn_object_bind, object.handle(), view, TN_TYPE_OBJECT, &slots));
}

TEST_P(Untyped, HasNoPlaceInTheTreeAndIsNoQueue) {
    EXPECT_FAILS(TN_WRONG_TYPE, "has no properties, signals or place in the tree",
                 runtime.root().add_child("child", object));
    EXPECT_FAILS(TN_WRONG_TYPE, "queue",
                 ok(tn_object_set_queue, runtime.root().handle(), object.handle()));
}

TEST_P(Untyped, MayHaveAWeakReference) {
    const tenon::Weak<> weak = object;
    EXPECT_EQ(weak.lock().handle(), object.handle());
    object = {};
    EXPECT_FALSE(weak.lock());
}

INSTANTIATE_TEST_SUITE_P(, Untyped, testing::Values("function", "box"),
                         [](const auto& each) { return each.param; });

} // namespace
} // namespace test
