#include "package/contract/counter.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using demo::Counter;

// A later header: the same number, with optional methods added.
struct NewerCounter {
    virtual ~NewerCounter() = default;
    virtual std::int64_t add(std::int64_t times) = 0;
    virtual void clear() = 0;
    virtual std::int64_t add_twice(std::int64_t times) { return add(2 * times); }
};
TENON_INTERFACE(NewerCounter, "demo.Counter/1", TENON_OPTIONAL(clear), add,
                TENON_OPTIONAL(add_twice));

struct Binding : testing::Test {
    template <class I = Counter> tenon::Ref<I> create_from(const std::string& name) {
        return runtime.load(plugin_path(name)).create<I>("demo.Tally");
    }

    tenon::Runtime runtime;
};

TEST_F(Binding, IgnoresTheOrderOfMethods) {
    const auto counter = create_from("reordered");
    EXPECT_EQ(counter->add(3), 3);
    EXPECT_EQ(counter->describe(), "skewed counts 3");
}

TEST_F(Binding, IgnoresExtraMethods) {
    const auto counter = create_from("extra_method");
    EXPECT_EQ(counter->add(3), 3);
    EXPECT_EQ(counter->describe(), "skewed counts 3");
}

TEST_F(Binding, RefusesAMissingMethodByName) {
    EXPECT_FAILS(TN_MISMATCH, "method describe is missing from the plugin",
                 create_from("missing_method"));
}

TEST_F(Binding, RefusesARetypedMethodByName) {
    EXPECT_FAILS(
        TN_MISMATCH,
        "cannot use demo.Tally (libretyped_method.so) as demo.Counter/1: method add is i64(i32) "
        "in the plugin and i64(i64) in tenon_tests; build both against the same header",
        create_from("retyped_method"));
}

TEST_F(Binding, RefusesAnotherNumber) {
    EXPECT_FAILS(TN_WRONG_TYPE, "it implements demo.Counter/2", create_from("next_number"));
}

TEST_F(Binding, RefusesAnUnrelatedObject) {
    EXPECT_FAILS(TN_WRONG_TYPE, "cannot use test.Probe (the host) as demo.Counter/1",
                 runtime.create("test.Probe").as<Counter>());
}

TEST_F(Binding, AnAbsentOptionalMethodRunsItsBodyOrThrows) {
    const auto counter = create_from<NewerCounter>("tally1");
    EXPECT_FALSE(counter.has<&NewerCounter::clear>());
    EXPECT_TRUE(counter.has<&NewerCounter::add>());
    EXPECT_EQ(counter->add_twice(4), 8);
    EXPECT_FAILS(TN_NOT_FOUND, "demo.Tally does not have the optional method clear",
                 counter->clear());
}

TEST_F(Binding, AnOptionalMethodAppearsWithAReload) {
    const tenon::Plugin plugin = runtime.load(plugin_path("tally1"));
    const auto counter = runtime.create<NewerCounter>("demo.Tally", {{"count", 5}});
    plugin.reload(plugin_path("extra_method"));
    EXPECT_TRUE(counter.has<&NewerCounter::clear>());
    counter->clear();
    EXPECT_EQ(counter.as<Counter>()->describe(), "skewed counts 0");
}

struct Left {
    virtual int side() = 0;
    virtual int size() = 0;

protected:
    ~Left() = default;
};
TENON_INTERFACE(Left, "test.Left/1", side, size);

struct Right {
    virtual ~Right() = default;
    virtual int side() = 0;
    virtual int size(int scale) = 0;
};
TENON_INTERFACE(Right, "test.Right/1", side, size);

class Both final : public Left, public Right {
    int side() override { return value_; }
    int size() override { return value_ + 1; }
    int size(int scale) override { return value_ * scale; }

    int value_ = 7;
};
TENON_EXPORT(tenon::type<Both>("test.Both").implements<Left>().implements<Right>());

TEST_F(Binding, OneObjectServesSeveralInterfacesThroughPrivateOverrides) {
    const auto left = runtime.create<Left>("test.Both");
    EXPECT_EQ(left->size(), 8);
    EXPECT_EQ(left.as<Right>()->size(3), 21);
    EXPECT_EQ(left.call("side").as<int>(), 7);
    EXPECT_EQ(left.call("test.Right/1.size", 2).as<int>(), 14);
    EXPECT_FAILS(TN_AMBIGUOUS, "qualify it, as in test.Left/1.size", left.call("size"));
}

TEST_F(Binding, ANullRefThrowsInsteadOfCrashing) {
    const tenon::Ref<Counter> none;
    EXPECT_FALSE(none.as<Left>());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the object is null", none->add(1));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the object is null", none.call("add", 1));
}

} // namespace
} // namespace test
