// A reload runs constructors, destructors and static initialisers although the program goes on. One
// that opens a file for writing would empty it, so a private copy opens files through Tenon.
#pragma once

#include <ctime>
#include <set>
#include <string>

#include "base/platform/file.hpp"
#include "gate/frame.hpp"

namespace tenon::core {

// While this exists, plugin code that runs in `frame` and tries to empty a file gets a file in
// memory instead. Whatever that code calls through Tenon runs in another frame, and is left alone.
class FileProtection {
public:
    explicit FileProtection(const tn_frame& frame) noexcept;
    FileProtection(const FileProtection&) = delete;
    FileProtection& operator=(const FileProtection&) = delete;
    ~FileProtection();

    // Returns the first file that has been kept from being emptied, or an empty string.
    const std::string& spared() const noexcept { return spared_; }

    // Fails if there is such a file, and blames the constructor of `type`.
    void check_constructor(std::string_view type) const;

    // Returns the path to open in place of `path`. `empties` says that the call would empty it.
    static const char* path_to_open(const char* path, bool empties) noexcept;

private:
    bool is_own_file(const char* path);

    static inline constinit thread_local FileProtection* innermost = nullptr;

    const tn_frame& frame_;
    FileProtection* outer_;
    timespec start_{};
    std::set<std::string, std::less<>> own_files_;
    std::string spared_;
    File stand_in_;
    std::string stand_in_path_;
};

} // namespace tenon::core
