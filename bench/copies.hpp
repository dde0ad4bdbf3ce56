// A directory of plugins, beside the original. They stay in the page cache.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

inline constexpr int copy_count = 500;

// Each copy has its own number in place of every "ecord000".
inline std::vector<std::string> make_copies(const std::string& library,
                                            std::size_t count = copy_count) {
    const std::string original =
        (std::ostringstream() << std::ifstream(library, std::ios::binary).rdbuf()).str();
    const std::string directory = library + "." + std::to_string(count);
    std::filesystem::create_directories(directory);
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string number = std::to_string(1000 + i).substr(1);
        std::string bytes = original;
        for (std::size_t at = 0; (at = bytes.find("ecord000", at + 1)) != std::string::npos;)
            bytes.replace(at + 5, 3, number);
        std::ofstream(paths.emplace_back(directory) += "/lib" + number + ".so", std::ios::binary)
            << bytes;
    }
    return paths;
}

} // namespace bench
