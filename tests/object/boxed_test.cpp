// Value tables, boxes and transforms.
#include "plugins/zoo.hpp"
#include "support/types.hpp"

namespace test {
namespace {

struct Boxes : WithRuntime {
    tenon::Value box(const char* type, tn_boxing how, const int* data = nullptr) const {
        const tn_boxed_desc desc{sizeof desc, 0,       runtime.type(type).handle(),
                                 nullptr,     nullptr, nullptr};
        tn_object* made = nullptr;
        ok(tn_boxed_new, nullptr, &desc, how, data, &made);
        return adopt(made);
    }
    static tenon::Value adopt(tn_object* box) {
        tn_value owned;
        ok(tn_value_copy, tn_value_handle(TN_KIND_BOXED, box), &owned);
        tn_object_release(box);
        return tenon::Value::adopt(owned);
    }
    static int* open(const tenon::Value& box) {
        void* data = nullptr;
        ok(tn_boxed_open, box.handle().as.object, 0U, &data);
        return static_cast<int*>(data);
    }
    static tn_status read_as(const tenon::Value& box, const char* signature) {
        tn_shape shape = 0;
        ok(tn_shape_parse, signature, &shape);
        tn_value converted = tn_value_none();
        const tn_status status = tn_value_convert(box.handle(), shape, &converted, nullptr);
        tn_value_clear(&converted);
        return status;
    }

    const tenon::Type number = add(
        "t.Number",
        {parent(TN_TYPE_BOXED), code(TN_MEMBER_VALUE_INIT, [] { return new int(7); }),
         code(TN_MEMBER_VALUE_COPY, [](const int* data) { return note("copy"), new int(*data); }),
         code(TN_MEMBER_VALUE_FREE,
              [](const int* data) { note("free " + std::to_string(*data)), delete data; })});
};

TEST_F(Boxes, UseTheNearestValueTable) {
    add("t.Age", {parent("t.Number")});
    add("t.Odd", {parent("t.Number"), code(TN_MEMBER_VALUE_COPY, [](int* data) { return data; }),
                  code(TN_MEMBER_VALUE_FREE, [](int*) { note("own free"); })});
    tenon::Value age = box("t.Age", TN_BOX_INIT);
    EXPECT_EQ(*open(age), 7);
    EXPECT_EQ(read_as(age, "box<t.Number>"), TN_OK);
    EXPECT_EQ(read_as(age, "box<t.Odd>"), TN_WRONG_TYPE);
    tn_object* copy = nullptr;
    ok(tn_boxed_clone, age.handle().as.object, &copy);
    *open(adopt(copy)) = 8;
    age = {};
    const int one = 1;
    box("t.Odd", TN_BOX_COPY, &one);
    EXPECT_EQ(take_log(), (Log{"copy", "free 8", "free 7", "own free"}));
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Odd has no initial value", box("t.Odd", TN_BOX_INIT));
    EXPECT_FAILS(TN_WRONG_TYPE, "tenon.Object has no value table",
                 box(TN_TYPE_OBJECT, TN_BOX_INIT));
}

TEST_F(Boxes, CopyTakeOrBorrowAndFreeOnlyWhatTheyOwn) {
    static const int constant = 1;
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the data is null", box("t.Number", TN_BOX_COPY));
    EXPECT_NE(open(box("t.Number", TN_BOX_COPY, &constant)), &constant);
    EXPECT_EQ(take_log(), (Log{"copy", "free 1"}));
    const int* const taken = new int(2);
    const tenon::Value adopted = box("t.Number", TN_BOX_TAKE, taken);
    EXPECT_EQ(open(adopted), taken);
    box("t.Number", TN_BOX_TAKE, new int(3));
    EXPECT_EQ(open(box("t.Number", TN_BOX_STATIC, &constant)), &constant);
    EXPECT_EQ(take_log(), Log{"free 3"});
}

struct Celsius {
    double degrees;
};
TENON_BOXED(Celsius, "t.Celsius/1");

TEST_F(Boxes, AStaticOneIsNotCopiedInCpp) {
    static Celsius boiling{100};
    const auto borrowed = tenon::Boxed<Celsius>::of_static(boiling);
    EXPECT_EQ(&*borrowed, &boiling);
    EXPECT_NE(&*borrowed.clone(), &boiling);
}

TEST_F(Boxes, AnObjectValueHoldsAReferenceAndIsReadOnlyAsWhatItIs) {
    tenon::Value value = add("t.Thing").create();
    const tenon::Weak weak = value.as<tenon::Ref<>>();
    EXPECT_TRUE(weak.lock());
    EXPECT_EQ(read_as(value, "ref<tenon.Object>"), TN_OK);
    EXPECT_FAILS(TN_WRONG_TYPE, "expected ref<zoo.Speaker/1> but got <t.Thing>",
                 value.as<tenon::Ref<Speaker>>());
    value = {};
    EXPECT_FALSE(weak.lock());
}

TEST_F(Boxes, ConversionNeedsATransform) {
    struct Oven {
        double twice(double given) const { return 2 * given; }
        double heat = 0;
    };
    const auto oven =
        runtime
            .add_type(
                tenon::type<Oven>("t.Oven").property<&Oven::heat>("heat").method<&Oven::twice>(
                    "twice"))
            .create();
    const tenon::Boxed warm(Celsius{40});
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Oven.heat: expected f64 but got <box t.Celsius/1>",
                 oven.set("heat", warm));

    runtime.set_transform<double, tenon::Boxed<Celsius>>(
        [](const tenon::Boxed<Celsius>& given) { return given->degrees; });
    oven.set("heat", warm);
    EXPECT_EQ(oven.get<double>("heat"), 40);
    EXPECT_EQ(oven.call("twice", warm).as<double>(), 80);
    EXPECT_EQ(runtime.convert<std::vector<double>>(std::vector{warm}), std::vector{40.0});
    EXPECT_FAILS(TN_WRONG_TYPE, "expected i32", runtime.convert<int>(warm));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected f64", runtime.convert<double>("40"));

    runtime.set_transform<double, tenon::Boxed<Celsius>>(nullptr);
    EXPECT_FAILS(TN_WRONG_TYPE, "expected f64", runtime.convert<double>(warm));
}

} // namespace
} // namespace test
