// A reload runs constructors and static initialisers again. One that opens a log for writing would
// empty it each time, so a private copy opens files through Tenon, which refuses that.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

namespace tenon::core {

// While this exists, a plugin's attempt on this thread to empty a file opens /dev/null instead.
class FileProtection {
public:
    FileProtection() noexcept;
    FileProtection(const FileProtection&) = delete;
    FileProtection& operator=(const FileProtection&) = delete;
    ~FileProtection();

    // These fail if there has been such an attempt, and blame the code that they are named after.
    void check_constructor(std::string_view type) const;
    void check_initialisers() const;

    // Returns the path to open in place of `path`. `empties` says that the call would empty it.
    static const char* path_to_open(const char* path, bool empties) noexcept;

private:
    static inline constinit thread_local FileProtection* innermost = nullptr;

    FileProtection* outer_;
    timespec start_{};
    bool has_attempt_ = false;
    std::string path_;
};

} // namespace tenon::core
