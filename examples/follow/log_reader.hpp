// Reads a log's lines as they are completed, through truncation and rotation.
#pragma once

#include <algorithm>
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
        if (file_ >= 0 && was_rewritten()) start_over();
        if (file_ >= 0 && read_block()) return true;
        struct stat named{};
        struct stat opened{};
        if (stat(path_.c_str(), &named) != 0) return false;
        if (!S_ISREG(named.st_mode)) throw std::runtime_error(path_ + ": not a regular file");
        const bool is_same = file_ >= 0 && fstat(file_, &opened) == 0 &&
                             named.st_ino == opened.st_ino && named.st_dev == opened.st_dev;
        // Until a new file has something in it, the writer may still be using the old one.
        if (is_same || (file_ >= 0 && named.st_size == 0)) return false;
        const int next = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
        // Rotation often gives the new file its owner and mode a moment later.
        if (next < 0 && (errno == ENOENT || (errno == EACCES && file_ >= 0))) return false;
        if (next < 0) throw std::system_error(errno, std::generic_category(), path_);
        while (file_ >= 0 && read_block()) continue;
        start_over();
        switch_to(next);
        return true;
    }

    // A last line without an ending will not grow any more.
    void finish_line() {
        if (!line_.empty()) end_line();
    }

private:
    static constexpr std::size_t longest_line = 1 << 20; // Longer ones are split.
    static constexpr std::size_t remembered = 256;

    // Its size cannot tell, as it may have grown again since it was truncated.
    bool was_rewritten() const {
        std::string now(last_read_.size(), '\0');
        const auto size = static_cast<ssize_t>(now.size());
        return pread(file_, now.data(), now.size(), offset_ - size) != size || now != last_read_;
    }

    void start_over() {
        finish_line();
        offset_ = 0;
        last_read_.clear();
    }

    bool read_block() {
        std::array<char, 65536> block{};
        const ssize_t size = pread(file_, block.data(), block.size(), offset_);
        if (size < 0) throw std::system_error(errno, std::generic_category(), path_);
        const std::string_view bytes(block.data(), static_cast<std::size_t>(size));
        offset_ += size;
        last_read_ += bytes;
        last_read_.erase(0, last_read_.size() - std::min(last_read_.size(), remembered));
        for (const char each : bytes) {
            if (each == '\n' || line_.size() == longest_line) end_line();
            // A writer that keeps its offset through a truncation leaves a hole of NULs.
            if (each != '\n' && (each != '\0' || !line_.empty())) line_ += each;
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
    }

    const std::string path_;
    const std::function<void(std::string_view)> on_line_;
    int file_ = -1;
    off_t offset_ = 0;
    std::string last_read_;
    std::string line_;
};

} // namespace follow
