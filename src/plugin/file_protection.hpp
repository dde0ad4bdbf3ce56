// A reload runs constructors, destructors and static initialisers although the program goes on. One
// that opens a file for writing would empty it, and a destructor could close a descriptor that the
// object still uses. So plugins make those calls through Tenon; see watched_calls.hpp.
#pragma once

#include <ctime>
#include <set>
#include <string>

#include <fcntl.h>

#include "base/platform/file.hpp"
#include "gate/frame.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// While this exists, plugin code that runs in `frame` and tries to empty a file gets a file in
// memory instead. Whatever that code calls through Tenon runs in another frame, and is left alone.
class FileProtection {
public:
    // `code` is the plugin whose code will run.
    FileProtection(const tn_frame& frame, const Owner& code) noexcept;
    FileProtection(const FileProtection&) = delete;
    FileProtection& operator=(const FileProtection&) = delete;
    ~FileProtection();

    // Returns the first file that has been kept from being emptied, or an empty string.
    const std::string& spared() const noexcept { return spared_; }

    // Fails if there is such a file, and blames the constructor of `type`.
    void check_constructor(std::string_view type) const;

    // Returns the path to open in place of `path`. `empties` says that the call would empty it.
    static const char* path_to_open(const char* path, bool empties,
                                    int directory = AT_FDCWD) noexcept;

    // Until the next call, the code cannot close a descriptor that has one of these numbers.
    void keep_open(std::vector<int> numbers) noexcept { kept_open_ = std::move(numbers); }
    static bool may_close(int descriptor) noexcept;

    // Returns a descriptor that has been kept from being closed, or -1.
    int spared_descriptor() const noexcept { return spared_descriptor_; }

private:
    static FileProtection* of_running_code() noexcept;
    bool is_own_file(const char* path, int directory);

    static inline constinit thread_local FileProtection* innermost = nullptr;

    const tn_frame& frame_;
    FileProtection* outer_;
    const bool is_in_force_;
    std::vector<int> kept_open_;
    int spared_descriptor_ = -1;
    timespec start_{};
    std::set<std::string, std::less<>> own_files_;
    std::string spared_;
    File stand_in_;
    std::string stand_in_path_;
};

} // namespace tenon::core
