// Reading CPU quotas from control groups, on a copy of the files that the kernel would show.
#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/platform/scheduler.hpp"

namespace tenon::core {
namespace {

struct Quota : testing::Test {
    void TearDown() override { std::filesystem::remove_all(root); }

    void write(const std::string& name, const char* text) const {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    }
    std::size_t cores(const char* groups) const {
        write("groups", groups);
        return scheduler::cores_by_quota((root / "groups").c_str(), root.c_str());
    }

    const std::filesystem::path root = testing::TempDir() + "quota" + std::to_string(getpid());
};

TEST_F(Quota, OfVersion2IsTheSmallestAmongAGroupAndItsAncestors) {
    write("a/b/cpu.max", "max 100000\n");
    EXPECT_EQ(cores("0::/a/b\n"), SIZE_MAX);
    write("a/cpu.max", "250000 100000\n");
    EXPECT_EQ(cores("0::/a/b\n"), 3U);
}

TEST_F(Quota, OfVersion1IsFoundUnderItsControllersName) {
    const char* const groups = "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n0::/\n";
    write("cpu,cpuacct/docker/1/cpu.cfs_quota_us", "-1\n");
    write("cpu,cpuacct/docker/1/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(cores(groups), SIZE_MAX);
    write("cpu,cpuacct/docker/1/cpu.cfs_quota_us", "400000\n");
    EXPECT_EQ(cores(groups), 4U);

    // A container sees its own group as the root.
    write("cpu/cpu.cfs_quota_us", "50000\n");
    write("cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(cores(groups), 1U);
}

} // namespace
} // namespace tenon::core
