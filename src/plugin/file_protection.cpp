#include "plugin/file_protection.hpp"

#include <utility>

#include <sys/stat.h>

#include "base/failure.hpp"

namespace tenon::core {

// The times of files come from the coarse clock.
FileProtection::FileProtection() noexcept : outer_(std::exchange(innermost, this)) {
    clock_gettime(CLOCK_REALTIME_COARSE, &start_);
}

FileProtection::~FileProtection() { innermost = outer_; }

void FileProtection::check_constructor(std::string_view type) const {
    if (has_attempt_)
        fail(TN_MISMATCH,
             "the constructor of {} would empty the file {}; open it for appending, or open it in "
             "on_post_init and keep its handle with TENON_KEEP",
             type, path_);
}

void FileProtection::check_initialisers() const {
    if (has_attempt_)
        fail(TN_MISMATCH, "a static initialiser would empty the file {}; open it for appending",
             path_);
}

// An older file counts even if it is empty, since the old code may have text for it in a buffer. A
// new one is the running code's own, such as one from mkstemp().
const char* FileProtection::path_to_open(const char* path, bool empties) noexcept {
    FileProtection* const self = innermost;
    struct stat status{};
    if (!self || !empties || !path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return path;
    if (status.st_size == 0 && std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
                                   std::pair(self->start_.tv_sec, self->start_.tv_nsec))
        return path;
    if (!std::exchange(self->has_attempt_, true)) guard(nullptr, [&] { self->path_ = path; });
    return "/dev/null";
}

} // namespace tenon::core
