#include <cstring>

#include <elf.h>
#include <sys/stat.h>

#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using namespace std::string_view_literals;

struct BadFile : testing::Test {
    void TearDown() override {
        EXPECT_EQ(mapped_copies("bad"), 0U);
        EXPECT_FAILS(TN_NOT_FOUND, "demo.Tally", runtime.type("demo.Tally"));
    }

    tenon::Plugin load(std::string_view bytes) const {
        return runtime.load(directory.write("libbad.so", bytes));
    }

    std::string patched(std::string_view from, std::string_view to) const {
        std::string bytes = good;
        return bytes.replace(bytes.find(from), to.size(), to);
    }

    // True if it worked.
    bool works_or_is_refused(const std::filesystem::path& path) const {
        tenon::Plugin plugin;
        try {
            plugin = runtime.load(path);
        } catch (const tenon::Error& error) {
            EXPECT_EQ(error.code(), TN_BAD_FILE) << error.what();
            return false;
        }
        EXPECT_EQ(plugin.create<demo::Counter>("demo.Tally")->add(2), 2);
        EXPECT_TRUE(plugin.unload().unmapped());
        return true;
    }

    // Every byte of an optimised plugin. An instrumented one is far larger, and is sampled.
    std::size_t stride() const { return good.size() < 50'000 ? 1 : good.size() / 2000 | 1; }

    tenon::Runtime runtime;
    TemporaryDirectory directory;
    const std::string good = read_file(plugin_path("tally1"));
};

TEST_F(BadFile, Missing) {
    EXPECT_FAILS(TN_NOT_FOUND, "cannot load nowhere.so: cannot open it: No such file",
                 runtime.load("nowhere.so"));
    EXPECT_FAILS(TN_NOT_FOUND, "cannot load \"\"", runtime.load(""));
    EXPECT_FAILS(TN_NOT_FOUND, "load takes a path, and require a plugin's name",
                 runtime.load("tally"));
}

TEST_F(BadFile, Directory) {
    EXPECT_FAILS(TN_BAD_FILE, "it is a directory", runtime.load(directory.path()));
}

TEST_F(BadFile, PipeDoesNotBlock) {
    const std::filesystem::path pipe = directory.path() / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    EXPECT_FAILS(TN_BAD_FILE, "not a regular file", runtime.load(pipe));
}

TEST_F(BadFile, NotALibrary) {
    EXPECT_FAILS(TN_BAD_FILE, "it is empty", load(""));
    EXPECT_FAILS(TN_BAD_FILE, "it is not a shared library", load("INPUT(libtally.so.1)\n"));
}

TEST_F(BadFile, LibraryWithoutAManifest) {
    EXPECT_FAILS(TN_NO_MANIFEST, "it is not a Tenon plugin",
                 runtime.load(plugin_path("not_a_plugin")));
}

TEST_F(BadFile, AnotherProcessor) {
    std::string bytes = good;
    bytes[18] = 2; // e_machine: SPARC.
    EXPECT_FAILS(TN_WRONG_ARCHITECTURE, "another processor", load(bytes));
}

TEST_F(BadFile, AnotherAbi) {
    EXPECT_FAILS(TN_WRONG_ABI, "libbad.so: it was built for version 9 of Tenon's ABI",
                 load(patched("ABI\0001"sv, "ABI\0009"sv)));
}

TEST_F(BadFile, ManifestThatDisagreesWithTheCode) {
    EXPECT_FAILS(TN_BAD_FILE, "disagree about demo.Tally",
                 load(patched("METHOD\0add"sv, "METHOD\0sub"sv)));
}

TEST_F(BadFile, MissingSymbol) {
    EXPECT_FAILS(TN_LINK_FAILED, "undefined symbol: defined_nowhere",
                 load(read_file(plugin_path("missing_symbol"))));
}

TEST_F(BadFile, DuplicateTypeRegistersNothing) {
    EXPECT_FAILS(TN_ALREADY_EXISTS, "it exports test.Twice twice",
                 load(read_file(plugin_path("duplicate_type"))));
    EXPECT_FAILS(TN_NOT_FOUND, "there is no type test.First", runtime.type("test.First"));
}

TEST_F(BadFile, TooLargeIsRefusedUnread) {
    const std::filesystem::path path = directory.write("libbad.so", good);
    std::filesystem::resize_file(path, (std::uintmax_t{2} << 30) + 1);
    EXPECT_FAILS(TN_LIMIT, "larger than 2 GiB", runtime.load(path));
}

TEST_F(BadFile, TooLargeAManifest) {
    constexpr std::size_t added = std::size_t{16} << 20;
    std::string bytes = good + std::string(added, '\0');
    Elf64_Ehdr file;
    std::memcpy(&file, bytes.data(), sizeof file);
    for (std::size_t i = 0; i < file.e_shnum; ++i) {
        Elf64_Shdr section;
        char* const place = &bytes[file.e_shoff + i * sizeof section];
        std::memcpy(&section, place, sizeof section);
        if (section.sh_type == SHT_NOTE) section.sh_size += added;
        std::memcpy(place, &section, sizeof section);
    }
    EXPECT_FAILS(TN_LIMIT, "its manifest is larger than 16 MiB", load(bytes));
}

TEST_F(BadFile, EveryTruncation) {
    const std::filesystem::path path = directory.write("libbad.so", good);
    ASSERT_TRUE(works_or_is_refused(path));
    for (std::size_t cut = 1; cut <= good.size() && !HasFailure(); cut += stride()) {
        std::filesystem::resize_file(path, good.size() - cut);
        EXPECT_FALSE(works_or_is_refused(path)) << "with " << cut << " bytes cut off";
    }
}

TEST_F(BadFile, EveryZeroedTail) {
    const std::filesystem::path path = directory.write("libbad.so", good);
    for (std::size_t zeros = 1; zeros <= good.size() && !HasFailure(); zeros += stride()) {
        std::filesystem::resize_file(path, good.size() - zeros);
        std::filesystem::resize_file(path, good.size());
        // Only damage within the last section header is harmless.
        EXPECT_TRUE(!works_or_is_refused(path) || zeros < 64) << "with " << zeros << " zeros";
    }
}

TEST(ThrowingInitialiser, FailsTheLoadAndLeavesTheLinkerUsable) {
    const tenon::Runtime runtime;
    EXPECT_FAILS(TN_INIT_FAILED, "a static initialiser threw an exception: too early",
                 runtime.load(plugin_path("throwing_initialiser")));
    EXPECT_EQ(mapped_copies("throwing_initialiser"), 0U);
    std::thread([&] { EXPECT_EQ(runtime.load(plugin_path("tally1")).name(), "tally"); }).join();
}

} // namespace
} // namespace test
