#include "support/support.hpp"

#include <fstream>
#include <set>
#include <sstream>

#include <unistd.h>

namespace test {

std::string plugin_path(const std::string& name) { return PLUGIN_DIRECTORY "/lib" + name + ".so"; }

std::size_t mapped_copies(const std::string& name) {
    std::set<std::string> inodes;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.find("/tenon-" + std::to_string(geteuid()) + '/') == std::string::npos ||
            line.find("/lib" + name) == std::string::npos)
            continue;
        std::string field;
        std::istringstream(line) >> field >> field >> field >> field >> field;
        inodes.insert(field);
    }
    return inodes.size();
}

testing::AssertionResult fails_with(tn_status code, std::string_view message,
                                    const std::function<void()>& action) {
    try {
        action();
    } catch (const tenon::Error& error) {
        const bool fits = error.code() == code &&
                          std::string_view(error.what()).find(message) != std::string_view::npos;
        return testing::AssertionResult(fits)
               << "it failed with code " << error.code() << ": " << error.what();
    }
    return testing::AssertionFailure() << "it did not fail";
}

} // namespace test
