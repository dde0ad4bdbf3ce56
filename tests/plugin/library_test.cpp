#include <dlfcn.h>

#include "support/files.hpp"
#include "support/support.hpp"

namespace test {
namespace {

bool is_open(const std::string& path) {
    return read_file("/proc/self/maps").find(path) != std::string::npos;
}

TEST(Library, LoadsUnloadsAndKnowsTheSuffix) {
    const std::string path =
        PLUGIN_DIRECTORY "/neighbour1/libneighbour" + std::string(tenon::Library::suffix());
    tenon::Library library;
    library.unload();
    library.load(path);
    EXPECT_EQ(library.path(), path);
    EXPECT_TRUE(is_open(path));
    EXPECT_FAILS(TN_ALREADY_EXISTS, "unload that first", library.load("libm.so.6"));
    library.unload();
    EXPECT_FALSE(library || is_open(path));
    library.load("libm.so.6");
    EXPECT_EQ(library.symbol<double(double)>("cbrt")(8.0), 2);
}

TEST(Library, SaysWhyAFileCannotBeLoaded) {
    const TemporaryDirectory directory;
    const std::string whole = read_file(plugin_path("not_a_plugin"));
    tenon::Library library;
    EXPECT_FAILS(TN_NOT_FOUND, "cannot load ./nowhere.so", library.load("./nowhere.so"));
    EXPECT_FAILS(TN_LINK_FAILED, "No such file", library.load("libnowhere.so"));
    EXPECT_FAILS(TN_LINK_FAILED, "defined_nowhere", library.load(plugin_path("missing_symbol")));
    EXPECT_FAILS(TN_BAD_FILE, "only partly written",
                 library.load(directory.write("cut.so", whole.substr(0, whole.size() / 2))));
    EXPECT_FALSE(library);
}

TEST(Library, AFetchedSymbolKeepsItLoaded) {
    const std::string path = PLUGIN_DIRECTORY "/neighbour2/libneighbour.so";
    tenon::Library library(path);
    EXPECT_TRUE(library.has_symbol("neighbour_version"));
    EXPECT_FALSE(library.has_symbol("absent"));
    EXPECT_FAILS(TN_NOT_FOUND, "has no symbol absent", library.symbol<int>("absent"));
    tenon::Symbol<int()> version = library.symbol<int()>("neighbour_version");
    library.unload();
    EXPECT_FALSE(library.has_symbol("neighbour_version"));
    EXPECT_FAILS(TN_NOT_FOUND, "no library is loaded", library.symbol<int()>("neighbour_version"));
    EXPECT_EQ(version(), 2);
    version = {};
    EXPECT_FALSE(is_open(path));
}

TEST(Library, SymbolsAreLocalUnlessAskedOtherwise) {
    const char* const path = PLUGIN_DIRECTORY "/neighbour1/libneighbour.so";
    const tenon::Library local(path);
    EXPECT_FALSE(dlsym(RTLD_DEFAULT, "neighbour_version"));
    const tenon::Library global(plugin_path("not_a_plugin"), tenon::Symbols::Global);
    EXPECT_TRUE(dlsym(RTLD_DEFAULT, "answer"));
}

} // namespace
} // namespace test
