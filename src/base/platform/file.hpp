// Files, and private copies of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tenon::core {

// Differs between two files, and between two contents of one.
struct FileStamp {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::size_t size = 0;
    std::int64_t modified_ns = 0;

    bool operator==(const FileStamp&) const = default;
};

class File {
public:
    File() = default;
    explicit File(int adopted) noexcept : descriptor_(adopted) {}
    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File();

    // For the result of a system call, which fails with errno after `doing`.
    static File checked(int descriptor, const char* doing);

    // Refuses anything but a regular file, without blocking on a pipe.
    static std::pair<File, FileStamp> open(const std::string& path);

    int descriptor() const noexcept { return descriptor_; }
    void abandon() noexcept { descriptor_ = -1; } // Its number is never used again.
    FileStamp stamp() const;

    // A copy in memory that nothing can change. Fails if the file no longer matches `expected`.
    // `label` shows in /proc/PID/maps.
    File sealed_copy(const FileStamp& expected, const std::string& label) const;

    // A path to this descriptor that also works from a debugger.
    std::string path() const;

private:
    int descriptor_ = -1;
};

// None unless the path leads to a file.
std::optional<FileStamp> stamp_of(const std::string& path) noexcept;

// Whether any process has it open for writing. False if the system will not say.
bool is_being_written(const std::string& path) noexcept;

class Directory {
public:
    explicit Directory(const std::string& path);

    const std::string& path() const noexcept { return path_; } // Absolute, and ends with a slash.
    std::string identity() const;                              // The same for every spelling.

    struct Entry {
        std::string name;
        bool is_regular; // Known to be, which spares asking. A link is not.
    };

    // Sorted, and without hidden files.
    std::vector<Entry> entries_ending(std::string_view suffix) const;

    // As File::open.
    File open(const Entry& entry) const;

private:
    File file_;
    std::string path_;
};

} // namespace tenon::core
