// A tenon::Entered makes many calls within one running call.
#include <functional>
#include <stdexcept>
#include <thread>

#include "support/types.hpp"

namespace test {
namespace {

struct Abacus {
    virtual ~Abacus() = default;
    virtual int slide(int beads) = 0;
    virtual std::string spell() const = 0;
    virtual std::vector<int> rows() const = 0;
    virtual int size() const { return 10; }
};
TENON_INTERFACE(Abacus, "t.Abacus/1", slide, spell, rows, TENON_OPTIONAL(size));

using Slid = tenon::Signal<"slid", void()>;

struct Beads : Abacus {
    ~Beads() override { WithRuntime::note("gone"); }
    int slide(int beads) override {
        if (during) during(beads);
        if (beads < 0) throw std::invalid_argument("too few beads");
        tenon::emit<Slid>();
        return total += beads;
    }
    std::string spell() const override { return std::to_string(total); }
    std::vector<int> rows() const override { return {total}; }

    static inline std::function<void(int)> during;
    int total = 0;
};

struct EnteredObject : WithRuntime {
    ~EnteredObject() override { Beads::during = nullptr; }

    const tenon::Type type =
        runtime.add_type(tenon::type<Beads>("t.Beads").implements<Abacus>().signal<Slid>());
    tenon::Ref<Abacus> abacus = type.create<Abacus>();
};

TEST_F(EnteredObject, CallsEachKindOfMethodAndGoesOnAfterAnError) {
    const tenon::Entered<Abacus> entered = abacus.enter();
    EXPECT_EQ(entered->slide(2), 2);
    EXPECT_FAILS(TN_FAILED, "too few beads", entered->slide(-1));
    EXPECT_EQ(entered->slide(3), 5);
    EXPECT_EQ(entered->spell(), "5");
    EXPECT_EQ(entered->rows(), std::vector{5});
    EXPECT_EQ(entered->size(), 10);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "null", std::ignore = tenon::Ref<Abacus>().enter());
}

TEST_F(EnteredObject, LeavesTheCodeBetweenItsCallsToTheCaller) {
    const tenon::Ref<Abacus> caller = type.create<Abacus>();
    const tenon::Connection own = caller.connect<Slid>([] { note("caller"); });
    const tenon::Connection other = abacus.connect<Slid>([] { note("entered"); });
    Beads::during = [&](int beads) {
        if (beads != 100) return;
        const tenon::Entered<Abacus> entered = abacus.enter();
        entered->slide(1);
        tenon::emit<Slid>();
        throw std::runtime_error("the caller's own");
    };
    EXPECT_FAILS(TN_FAILED, "the caller's own", caller->slide(100));
    EXPECT_EQ(take_log(), (Log{"entered", "caller"}));

    const tenon::Entered<Abacus> entered = abacus.enter();
    EXPECT_EQ(tn_object_self(), nullptr);
    EXPECT_EQ(tn_runtime_current(), nullptr);
}

TEST_F(EnteredObject, MayBeUsedWithinItsOwnCallAndByOtherThreads) {
    const tenon::Entered<Abacus> entered = abacus.enter();
    Beads::during = [&](int beads) {
        if (beads != 100) return;
        EXPECT_FAILS(TN_FAILED, "too few beads", entered->slide(-1));
        entered->slide(1);
        EXPECT_EQ(tn_object_self(), abacus.handle());
    };
    EXPECT_EQ(entered->slide(100), 101);
    std::thread([&] { EXPECT_EQ(entered->slide(1), 102); }).join();
}

TEST_F(EnteredObject, KeepsItsObjectAlive) {
    {
        const tenon::Entered<Abacus> entered = abacus.enter();
        std::thread([&] { abacus.reset(); }).join();
        EXPECT_EQ(entered->slide(1), 1);
        EXPECT_EQ(take_log(), Log{});
    }
    EXPECT_EQ(take_log(), Log{"gone"});
}

} // namespace
} // namespace test
