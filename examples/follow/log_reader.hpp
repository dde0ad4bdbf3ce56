// Reads a log's lines as they are completed, through truncation and rotation.
#pragma once

#include <array>
#include <cerrno>
#include <functional>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace follow {

class LogReader {
public:
    LogReader(std::string path, std::function<void(std::string_view)> on_line)
        : path_(std::move(path)), on_line_(std::move(on_line)) {}
    LogReader(const LogReader&) = delete;
    LogReader& operator=(const LogReader&) = delete;
    ~LogReader() { switch_to(-1); }

    // Reads a block. False if there is no more for now.
    bool read_some() {
        if (file_ >= 0 && read_block()) return true;
        struct stat named{};
        struct stat opened{};
        if (stat(path_.c_str(), &named) != 0) return false;
        if (!S_ISREG(named.st_mode)) throw std::runtime_error(path_ + ": not a regular file");
        const bool is_same = file_ >= 0 && fstat(file_, &opened) == 0 &&
                             named.st_ino == opened.st_ino && named.st_dev == opened.st_dev;
        if (is_same && named.st_size >= offset_) return false;
        finish_line();
        switch_to(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
        if (file_ < 0 && errno != ENOENT)
            throw std::system_error(errno, std::generic_category(), path_);
        return file_ >= 0;
    }

    // A last line without an ending will not grow any more.
    void finish_line() {
        if (!line_.empty()) end_line();
    }

private:
    static constexpr std::size_t longest_line = 1 << 20; // Longer ones are split.

    bool read_block() {
        std::array<char, 65536> block{};
        const ssize_t size = read(file_, block.data(), block.size());
        if (size < 0) throw std::system_error(errno, std::generic_category(), path_);
        offset_ += size;
        for (const char each : std::string_view(block.data(), static_cast<std::size_t>(size))) {
            if (each == '\n' || line_.size() == longest_line) end_line();
            if (each != '\n') line_ += each;
        }
        return size > 0;
    }

    void end_line() {
        if (line_.ends_with('\r')) line_.pop_back();
        on_line_(std::exchange(line_, {}));
    }

    void switch_to(int file) {
        if (file_ >= 0) close(file_);
        file_ = file;
        offset_ = 0;
    }

    const std::string path_;
    const std::function<void(std::string_view)> on_line_;
    int file_ = -1;
    off_t offset_ = 0;
    std::string line_;
};

} // namespace follow
