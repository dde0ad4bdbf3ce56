// A reload that fails at any of its steps leaves every state as it was.
#include <set>

#include "plugins/journal.h"
#include "support/queues.hpp"

namespace failure_sweep {
namespace {

using Heard = tenon::Signal<"heard", void(int version)>;

// Makes one step of the plugin's code fail, after letting `passing` others through.
class Fault {
public:
    explicit Fault(int passing) {
        left = passing;
        failed_step.clear();
        journal_listen([](const char* step) {
            if (left-- != 0) return true;
            failed_step = step;
            return false;
        });
    }
    Fault(const Fault&) = delete;
    Fault& operator=(const Fault&) = delete;
    ~Fault() { journal_listen(nullptr); }

    static inline std::string failed_step;

private:
    static inline int left = 0;
};

struct Case {
    const char* name;
    std::vector<std::string> types; // One object is made for each.
    std::set<std::string> hooks;
    bool moves; // Whether the first object's unchanged members are moved rather than copied.

    friend std::ostream& operator<<(std::ostream& out, const Case& each) {
        return out << each.name;
    }
};

class Scene {
public:
    explicit Scene(const Case& which) {
        for (const std::string& type : which.types) {
            const tenon::Ref<>& part = parts.emplace_back(runtime_.create("fragile." + type));
            part.call("fill", parts.size());
            part.set("small", parts.size());
            listening_.push_back(
                part.connect<Heard>([heard = heard_](int in) { heard->post(in); }));
        }
    }

    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;

    // A timer's thread may hold a part for a moment longer. That part's stop hook must not count as
    // a step of the next scene.
    ~Scene() {
        parts.clear();
        tn_plugin_unload(plugin_.handle(), nullptr, nullptr);
        EXPECT_TRUE(tn_plugin_wait_unmapped(plugin_.handle(), 30'000'000'000));
    }

    void upgrade() const { plugin_.reload(test::plugin_path("fragile2")); }

    std::vector<std::string> descriptions() const {
        std::vector<std::string> all;
        all.reserve(parts.size());
        for (const tenon::Ref<>& each : parts)
            all.push_back(each.call("describe").as<std::string>());
        return all;
    }

    // Each object's connection and timer must reach this version of the code, once.
    void expect_deliveries(int version) const {
        for (const tenon::Ref<>& each : parts) {
            each.emit("poked");
            ASSERT_FALSE(heard_->empty());
            EXPECT_EQ(heard_->take(), version);
            each.call("ring");
            EXPECT_EQ(heard_->take(), version);
            EXPECT_TRUE(heard_->empty());
        }
    }

    void expect_old_state(const std::vector<std::string>& before) const {
        EXPECT_EQ(descriptions(), before);
        for (const tenon::Ref<>& each : parts) EXPECT_EQ(each.call("marks").as<int>(), 0);
        expect_deliveries(1);
    }

    void expect_upgrade_to_work() const {
        const std::vector<std::string> before = descriptions();
        upgrade();
        EXPECT_EQ(descriptions(), before);
        expect_deliveries(2);
    }

private:
    std::shared_ptr<test::Mailbox<int>> heard_ = std::make_shared<test::Mailbox<int>>();
    tenon::Runtime runtime_;
    tenon::Plugin plugin_ = runtime_.load(test::plugin_path("fragile1"));
    std::vector<tenon::Connection> listening_;

public:
    std::vector<tenon::Ref<>> parts;
};

// Returns the step that failed, or an empty string if the reload has no more steps than `passing`.
std::string fail_after(int passing, const Scene& scene) {
    const Fault fault(passing);
    try {
        scene.upgrade();
        EXPECT_EQ(Fault::failed_step, "") << "the reload ignored a failure";
        return {};
    } catch (const tenon::Error& error) {
        EXPECT_NE(Fault::failed_step, "") << error.what();
        EXPECT_THAT(error.what(), testing::HasSubstr("no " + Fault::failed_step));
        return Fault::failed_step;
    }
}

struct FailedReload : testing::TestWithParam<Case> {};

TEST_P(FailedReload, ChangesNothingWhicheverStepFails) {
    std::multiset<std::string> failed;
    for (int passing = 0; !HasFailure(); ++passing) {
        const Scene scene(GetParam());
        const std::vector<std::string> before = scene.descriptions();
        const std::string step = fail_after(passing, scene);
        if (step.empty()) break;
        SCOPED_TRACE(testing::Message() << step << " failed after " << passing << " steps");
        failed.insert(step);
        scene.expect_old_state(before);
        scene.expect_upgrade_to_work();
    }
    std::set<std::string> steps = {"init", "construct", "pack", "unpack", "set"};
    steps.insert(GetParam().hooks.begin(), GetParam().hooks.end());
    EXPECT_EQ(std::set(failed.begin(), failed.end()), steps);
    EXPECT_GE(failed.count("construct"), GetParam().types.size());
}

TEST_P(FailedReload, ChangesNothingWhenOneObjectHasAValueThatDoesNotFit) {
    const Scene scene(GetParam());
    for (const tenon::Ref<>& culprit : scene.parts) {
        culprit.set("small", 300);
        const std::vector<std::string> before = scene.descriptions();
        EXPECT_THAT([&] { scene.upgrade(); }, testing::ThrowsMessage<tenon::Error>(
                                                  testing::HasSubstr("300 does not fit i8")));
        scene.expect_old_state(before);
        culprit.set("small", 100);
    }
    scene.expect_upgrade_to_work();
}

TEST_P(FailedReload, CasesCoverBothMovingAndCopying) {
    const Scene scene(GetParam());
    const auto address = [&] {
        return scene.parts[0].call("samples_address").as<std::uintptr_t>();
    };
    const std::uintptr_t before = address();
    scene.upgrade();
    EXPECT_EQ(address() == before, GetParam().moves);
}

INSTANTIATE_TEST_SUITE_P(
    Hooks, FailedReload,
    testing::Values(Case{"None", {"Plain", "Plain"}, {}, true},
                    Case{"Start", {"Plain", "Started", "Started"}, {"start", "stop"}, false},
                    Case{"Restore", {"Restored", "Plain", "Restored"}, {"save", "restore"}, false}),
    testing::PrintToStringParamName());

} // namespace
} // namespace failure_sweep
