// A reload runs constructors, destructors and static initialisers although the program goes on. One
// could empty or remove a file, and a destructor could close a descriptor that the
// object still uses. So plugins make those calls through Tenon; see watched_calls.hpp.
#pragma once

#include <ctime>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/platform/file.hpp"
#include "gate/frame.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// While this exists, plugin code that runs in `frame` and tries to empty a file gets a file in
// memory instead, and only seems to remove or replace a file. Whatever that code calls through
// Tenon runs in another frame, and is left alone.
class FileProtection {
public:
    // `code` is the plugin whose code will run.
    FileProtection(const tn_frame& frame, const Owner& code) noexcept;
    FileProtection(const FileProtection&) = delete;
    FileProtection& operator=(const FileProtection&) = delete;
    ~FileProtection();

    // Returns the first file whose data has been saved from the code, or an empty string.
    const std::string& spared() const noexcept { return spared_; }

    // Returns what the code would have done, as in "empty the file log".
    std::string harm() const { return verb_ + (" the file " + spared_); }

    // Fails if there is such a file, and blames the constructor of `type`.
    void check_constructor(std::string_view type) const;

    // Returns the path to open in place of `path`, for a call with these flags of open().
    static const char* path_to_open(const char* path, int flags, int directory = AT_FDCWD) noexcept;

    // Call this before cutting an open file to `size`. If that would lose data, the descriptor then
    // stands for a file in memory, so that what the code writes next cannot reach the old data
    // either.
    static void prepare_to_cut(int descriptor, off_t size) noexcept;

    // These return false if the caller must only pretend to succeed. The first is for cutting a
    // file to `size`, or removing it.
    static constexpr off_t whole_file = -1;
    static bool may_cut(const char* path, int directory, off_t size) noexcept;
    static bool may_remove_tree(const std::filesystem::path& path);
    static bool may_replace(const char* from, const char* to) noexcept;

    // Returns true if a directory's removal has failed only because a file in it was spared.
    static bool has_kept_directory(int error) noexcept;

    // What the new constructors of a class have done with files. A destructor may remove an older
    // file only if this suggests that each state has a file of its own: the constructors have made
    // one, and have not opened that older file.
    struct Usage {
        using Identity = std::pair<std::uint64_t, std::uint64_t>; // The device and the inode.

        timespec start{};
        std::set<Identity> opened;
        bool has_made_one = false;
    };
    void record_constructors(Usage& usage) noexcept;
    void begin_destructor(const Usage& usage) noexcept;

    // Call this when the running code has made a file or a directory with a new name.
    static void note_new_file() noexcept;

    // Until the next call, the code cannot close a descriptor that has one of these numbers.
    void keep_open(std::vector<int> numbers) noexcept { kept_open_ = std::move(numbers); }
    static bool may_close(int descriptor) noexcept;

    // Returns a descriptor that has been kept from being closed, or -1.
    int spared_descriptor() const noexcept { return spared_descriptor_; }

private:
    static FileProtection* of_running_code() noexcept;
    bool is_own_file(const char* path, const std::optional<struct statx>& file);
    bool may_lose(const struct statx& file) const noexcept;
    void spare(const char* verb, std::string path);
    bool pretend(const char* verb, const char* path, const struct statx& file) noexcept;
    void make_stand_in();

    static inline constinit thread_local FileProtection* innermost = nullptr;

    const tn_frame& frame_;
    FileProtection* outer_;
    const bool is_in_force_;
    std::vector<int> kept_open_;
    int spared_descriptor_ = -1;
    timespec start_{};
    std::set<std::string, std::less<>> own_files_;
    Usage own_usage_;
    Usage* usage_ = &own_usage_; // This records what the running code does.
    const Usage* constructors_ = nullptr;
    std::map<Usage::Identity, int> attempts_; // How often pretend() has been called for each file.
    std::string spared_;
    const char* verb_ = "";
    File stand_in_;
    std::string stand_in_path_;
};

} // namespace tenon::core
