// Opens, reads and writes files and directories.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::core {

// Identifies one version of one file. The stamp changes when the file is modified or replaced.
struct FileStamp {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::size_t size = 0;
    std::int64_t modified_ns = 0;

    bool operator==(const FileStamp&) const = default;
};

// Owns a file descriptor.
class File {
public:
    File() = default;
    explicit File(int adopted) noexcept;
    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File();

    // Takes ownership of the descriptor that a system call has returned. If it is negative, throws
    // an error whose message is `doing`, such as "cannot open it", followed by the text for errno.
    static File checked(int descriptor, const char* doing);

    // Opens a regular file for reading. Fails for any other kind of file, and never blocks on a
    // pipe.
    static std::pair<File, FileStamp> open(const std::string& path);

    // Returns true if a File owns the descriptor. It knows only of the numbers below 1024.
    static bool is_owned(int descriptor) noexcept;

    int descriptor() const noexcept { return descriptor_; }
    FileStamp stamp() const;

    // Returns all the file's bytes. Fails if the file no longer matches `expected`.
    std::string read(const FileStamp& expected) const;

    // Writes `bytes` to an empty file. Fails, instead of raising SIGXFSZ, if they are more than the
    // process may write.
    void write(std::string_view bytes) const;

    // Makes a file in memory that nothing can change. It appears as `label` in /proc/PID/maps.
    static File sealed(std::string_view bytes, const std::string& label);

    // Returns the directory under /proc that has this process's descriptors, and ends with a slash.
    static std::string descriptors_directory();

private:
    int descriptor_ = -1;
};

// Returns the stamp of the file at `path`, or nothing if the path does not lead to a file.
std::optional<FileStamp> stamp_of(const std::string& path) noexcept;

// Returns true if any process has the file open for writing, and false if none has or the system
// cannot tell.
bool is_being_written(const std::string& path) noexcept;

class Directory {
public:
    explicit Directory(const std::string& path);

    // Returns the absolute path, which ends with a slash.
    const std::string& path() const noexcept { return path_; }

    // Returns the canonical path, which is equal for all paths that lead to this directory.
    std::string identity() const;

    struct Entry {
        std::string name;
        // True if readdir reported a regular file, rather than a symbolic link or anything else.
        // Opening the entry then needs no fstat to check its kind.
        bool is_regular;
    };

    // Returns the entries whose names end with `suffix`, sorted by name and without hidden files.
    std::vector<Entry> entries_ending(std::string_view suffix) const;

    // Opens the entry for reading. Fails unless it leads to a regular file.
    File open(const Entry& entry) const;

private:
    File file_;
    std::string path_;
};

} // namespace tenon::core
