// Sources that follow a path.
#include <fstream>

#include "support/files.hpp"
#include "support/queues.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

class FileSources : public WithQueues {
public:
    void TearDown() override {
        source.reset();
        queue.sync([] {});
    }

    void watch(const fs::path& path) {
        source = tenon::Source::file(queue, path);
        source.on_event([this](std::uint64_t given) { changes.post(given); });
        source.activate();
    }

    // Waits for those bits, and gives all that came with them.
    std::uint64_t await(std::uint64_t wanted) {
        std::uint64_t seen = 0;
        while ((seen & wanted) != wanted) seen |= changes.take();
        return seen | rest();
    }

    std::uint64_t rest() {
        let_time_pass();
        std::uint64_t seen = 0;
        while (!changes.empty()) seen |= changes.take();
        return seen;
    }

    static void append(const fs::path& path) { std::ofstream(path, std::ios::app) << "more\n"; }

    TemporaryDirectory directory;
    Mailbox<std::uint64_t> changes;
    tenon::Source source;
};

TEST_F(FileSources, TellWritesFromChangesOfAttributesAndIgnoreNeighbours) {
    const fs::path log = directory.write("a log é.txt", "");
    watch(log);
    append(log);
    EXPECT_EQ(await(TN_FILE_WRITTEN), TN_FILE_WRITTEN);
    fs::permissions(log, fs::perms::owner_all);
    EXPECT_FALSE(await(TN_FILE_ATTRIBUTES) & TN_FILE_REPLACED);
    directory.write("neighbour", "noise");
    EXPECT_EQ(rest(), 0);
}

TEST_F(FileSources, FollowThePathThroughRotationAndRemoval) {
    const fs::path log = directory.write("log", "");
    watch(log);
    fs::rename(log, directory.path() / "log.1");
    await(TN_FILE_REPLACED);
    append(directory.path() / "log.1");
    EXPECT_EQ(rest(), 0);
    fs::rename(directory.write("fresh", ""), log);
    await(TN_FILE_REPLACED);
    append(log);
    await(TN_FILE_WRITTEN);
    const std::ifstream still_open(log);
    fs::remove(log);
    EXPECT_TRUE(await(TN_FILE_REPLACED));
}

TEST_F(FileSources, WaitForAFileWhoseDirectoriesDoNotExistYet) {
    const fs::path log = directory.path() / "a/b/log";
    watch(log);
    for (int round = 0; round < 2; ++round) {
        fs::create_directories(log.parent_path());
        append(log);
        await(TN_FILE_REPLACED);
        append(log);
        await(TN_FILE_WRITTEN);
        fs::remove_all(directory.path() / "a");
        EXPECT_TRUE(await(TN_FILE_REPLACED));
    }
}

TEST_F(FileSources, FollowSymbolicLinks) {
    fs::create_directory(directory.path() / "real");
    const fs::path real = directory.path() / "real/log";
    fs::create_symlink("real/log", directory.path() / "link");
    watch(directory.path() / "link");
    append(real);
    await(TN_FILE_REPLACED);
    append(real);
    await(TN_FILE_WRITTEN);
    fs::remove(directory.path() / "link");
    EXPECT_TRUE(await(TN_FILE_REPLACED));
}

TEST_F(FileSources, NoticeAChangeHigherUpThePath) {
    for (const char* release : {"one/lib", "two/lib"}) {
        fs::create_directories(directory.path() / release);
        append(directory.path() / release / "log");
    }
    fs::create_symlink("one", directory.path() / "current");
    watch(directory.path() / "current/lib/log");
    fs::create_symlink(directory.path() / "two", directory.path() / "next");
    fs::rename(directory.path() / "next", directory.path() / "current");
    await(TN_FILE_REPLACED);
    append(directory.path() / "two/lib/log");
    await(TN_FILE_WRITTEN);
    fs::rename(directory.path() / "two", directory.path() / "gone");
    EXPECT_TRUE(await(TN_FILE_REPLACED));
}

TEST_F(FileSources, WatchADirectoryAndShareAFile) {
    watch(directory.path() / "");
    tenon::Source::file(queue, directory.path()).cancel();
    directory.write("new", "");
    EXPECT_EQ(await(TN_FILE_WRITTEN), TN_FILE_WRITTEN);
}

} // namespace
} // namespace test
