// The parts of the C API that are there for other languages' bindings.
#include <filesystem>

#include "support/types.hpp"

namespace test {
namespace {

struct Namer {
    virtual ~Namer() = default;
    virtual std::string name(int number) = 0;
};
TENON_INTERFACE(Namer, "t.Namer/1", name);

struct Gauge {
    int doubled() const { return 2 * level; }

    int level = 4;
    std::string unit;
};

using LanguageBindings = WithRuntime;

TEST_F(LanguageBindings, AMethodNeedsOnlyAnInvoker) {
    std::string text = "number ";
    const tn_invoker append = [](tn_fn data, void*, const tn_value* arguments) {
        const std::string& all = *reinterpret_cast<std::string*>(data) +=
            std::to_string(arguments[0].as.i);
        return tn_value_string(all.data(), all.size());
    };
    const tn_member members[] = {
        {TN_MEMBER_INTERFACE, "t.Namer/1", "", nullptr, nullptr, nullptr, 0, 0, 0},
        {TN_MEMBER_METHOD, "name", "str(i32)", nullptr, append, &text, 0, 0, 0}};
    const tn_type_desc desc{sizeof desc, "t.Invoked", members, 2, sizeof(tn_member)};
    ok(tn_runtime_add_type, runtime.handle(), nullptr, &desc, nullptr);
    const auto namer = runtime.create<Namer>("t.Invoked");
    EXPECT_EQ(namer->name(1), "number 1");
    EXPECT_EQ(namer.call("name", 2).as<std::string>(), "number 12");
}

TEST_F(LanguageBindings, OnlyAPlainDataMemberIsReadWithoutWaiting) {
    runtime.add_type(tenon::type<Gauge>("t.Gauge")
                         .property<&Gauge::level>("level")
                         .property<&Gauge::doubled>("doubled")
                         .property<&Gauge::unit>("unit"));
    const tenon::Ref<> gauge = runtime.create("t.Gauge");
    tn_value value = tn_value_none();
    for (const char* name : {"doubled", "unit", "missing"})
        EXPECT_FALSE(tn_object_try_get(gauge.handle(), tn_quark_intern(name), &value)) << name;
    // Without membarrier, as under ThreadSanitizer, every call takes the slow path.
    const bool has_fast_path =
        tn_this_thread.top < tn_this_thread.limit && !tn_this_thread.attention;
    ASSERT_EQ(tn_object_try_get(gauge.handle(), tn_quark_intern("level"), &value), has_fast_path);
    EXPECT_EQ(value.as.i, has_fast_path ? 4 : 0);
}

TEST_F(LanguageBindings, AnErrorKeepsItsDataWhenTenonAddsContext) {
    int destroyed = 0;
    constexpr auto count = +[](void* data) { ++*static_cast<int*>(data); };
    const tenon::Function<int()> getter = [&destroyed]() -> int {
        throw tenon::Error::adopt(tn_error_new_with_data(TN_LIMIT, "full", &destroyed, count));
    };
    const tenon::Ref<> object = runtime.create(TN_TYPE_OBJECT);
    const tn_property_desc desc{sizeof desc, "size", "i32", nullptr, {}, getter.handle(), nullptr};
    ok(tn_object_add_property, object.handle(), &desc);
    tn_value value{};
    tn_error* error = nullptr;
    ASSERT_EQ(tn_object_get(object.handle(), "size", &value, &error), TN_LIMIT);
    EXPECT_STREQ(tn_error_message(error), "cannot get tenon.Object.size: full");
    EXPECT_EQ(tn_error_data(error, count), &destroyed);
    EXPECT_EQ(tn_error_data(error, std::free), nullptr);
    EXPECT_EQ(destroyed, 0);
    tn_error_release(error);
    EXPECT_EQ(destroyed, 1);
}

TEST_F(LanguageBindings, AParameterOfAnyTypeTakesEveryValueButABuffer) {
    const tenon::Function<std::string(tenon::Value)> show = [](const tenon::Value& value) {
        return value.to_text();
    };
    EXPECT_EQ(tenon::Value(show).as<tenon::Function<std::string(std::chrono::seconds)>>()(
                  std::chrono::seconds(3)),
              "3s");
    EXPECT_THROW(tenon::Value(show).as<tenon::Function<std::string(std::span<int>)>>(),
                 tenon::Error);
}

TEST_F(LanguageBindings, APathIsAStringThatKnowsWhatItIs) {
    using Path = std::filesystem::path;
    EXPECT_STREQ(tn_shape_name(tenon::Shape::of<Path>().handle()), "path");
    const tenon::Function<Path(Path)> parent = [](const Path& path) { return path.parent_path(); };
    const auto as_strings = tenon::Value(parent).as<tenon::Function<std::string(std::string)>>();
    EXPECT_EQ(as_strings("a/b"), "a");
}

} // namespace
} // namespace test
