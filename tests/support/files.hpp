#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace test {

std::string read_file(const std::filesystem::path& path);

// A directory that goes when this does.
class TemporaryDirectory {
public:
    TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::filesystem::path& path() const { return path_; }

    // Overwrites in place, as cp does.
    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

} // namespace test
