#include "plugin/file_protection.hpp"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <utility>

#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

std::optional<struct statx> status_of(const char* path, int directory, int flags) noexcept {
    struct statx status{};
    if (statx(directory, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return std::nullopt;
    return status;
}

FileProtection::Usage::Identity identity_of(const struct statx& file) noexcept {
    return {makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino};
}

// If the file system does not record when a file was made, its last change has to do.
bool was_made_before(const struct statx& file, timespec moment) noexcept {
    using Time = std::pair<std::int64_t, std::int64_t>;
    const statx_timestamp made = file.stx_mask & STATX_BTIME ? file.stx_btime : file.stx_ctime;
    return Time(made.tv_sec, made.tv_nsec) < Time(moment.tv_sec, moment.tv_nsec);
}

} // namespace

// The times of files come from the coarse clock.
FileProtection::FileProtection(const tn_frame& frame, const Owner& code) noexcept
    : frame_(frame), outer_(std::exchange(innermost, this)),
      is_in_force_(!code.is_for_first_abi()) {
    clock_gettime(CLOCK_REALTIME_COARSE, &start_);
}

FileProtection::~FileProtection() { leave_scope(innermost, this, &FileProtection::outer_); }

void FileProtection::check_constructor(std::string_view type) const {
    if (!spared_.empty())
        fail(TN_MISMATCH,
             "the constructor of {} would {}; append to the file instead, or do that in "
             "on_post_init and keep its handle with TENON_KEEP",
             type, harm());
}

// A file is the running code's own if that code has created it, perhaps with mkstemp(). An older
// file is not, even if it is empty, since the old code may have text for it in a buffer.
bool FileProtection::is_own_file(const char* path, int directory) {
    struct stat status{};
    const bool is_new =
        fstatat(directory, path, &status, 0) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_size == 0 && std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
                                    std::pair(start_.tv_sec, start_.tv_nsec));
    if (is_new) own_files_.emplace(path);
    return own_files_.contains(path);
}

void FileProtection::record_constructors(Usage& usage) noexcept {
    usage.start = start_;
    recording_ = &usage;
}

void FileProtection::begin_destructor(const Usage& usage) noexcept {
    constructors_ = &usage;
    attempts_.clear();
}

void FileProtection::note_new_file() noexcept {
    if (FileProtection* const self = of_running_code(); self && self->recording_)
        self->recording_->has_made_one = true;
}

// A constructor may remove a socket's name in order to bind it again. The old destructor must then
// leave that name alone, although it is new.
bool FileProtection::may_lose(const struct statx& file) const noexcept {
    if (S_ISSOCK(file.stx_mode) || S_ISFIFO(file.stx_mode)) return !constructors_;
    if (!S_ISREG(file.stx_mode) || file.stx_nlink == 0) return true;
    if (!constructors_) return !was_made_before(file, start_);
    return !was_made_before(file, constructors_->start) ||
           (constructors_->has_made_one && !constructors_->opened.contains(identity_of(file)));
}

bool FileProtection::has_kept_directory(int error) noexcept {
    const FileProtection* const self = of_running_code();
    return error == ENOTEMPTY && self && !self->spared_.empty();
}

void FileProtection::spare(const char* verb, std::string path) {
    if (!spared_.empty()) return;
    verb_ = verb;
    spared_ = std::move(path);
}

// Removing a symbolic link loses no data, but cutting a file follows the link. Code that goes on
// trying until a file has gone would never end, so it gets its way in the end.
bool FileProtection::may_cut(const char* path, int directory, off_t size) noexcept {
    FileProtection* const self = path ? of_running_code() : nullptr;
    if (!self) return true;
    const auto file =
        status_of(path, directory, size == whole_file ? AT_SYMLINK_NOFOLLOW : AT_EMPTY_PATH);
    if (!file || std::cmp_greater_equal(size, file->stx_size) || self->may_lose(*file)) return true;
    constexpr int most_attempts = 16;
    bool insists = false;
    guard(nullptr, [&] {
        insists = size == whole_file && ++self->attempts_[identity_of(*file)] > most_attempts;
        const std::string link = File::descriptors_directory() + std::to_string(directory);
        self->spare(size == whole_file ? "remove" : "cut short",
                    *path ? path : std::filesystem::read_symlink(link).string());
    });
    return insists;
}

bool FileProtection::may_remove_tree(const std::filesystem::path& path) {
    if (!of_running_code()) return true;
    std::error_code error;
    if (!is_directory(symlink_status(path, error)))
        return may_cut(path.c_str(), AT_FDCWD, whole_file);
    for (std::filesystem::recursive_directory_iterator each(path, error), end;
         !error && each != end; each.increment(error))
        if (!may_cut(each->path().c_str(), AT_FDCWD, whole_file)) return false;
    return true;
}

// Code that saves a file safely writes another file first, which is then of no further use.
bool FileProtection::may_replace(const char* from, const char* to) noexcept {
    FileProtection* const self = from && to ? of_running_code() : nullptr;
    if (!self) return true;
    const auto source = status_of(from, AT_FDCWD, AT_SYMLINK_NOFOLLOW);
    const auto target = status_of(to, AT_FDCWD, AT_SYMLINK_NOFOLLOW);
    if (!source || !target || !S_ISREG(target->stx_mode) || !was_made_before(*target, self->start_))
        return true;
    if (!was_made_before(*source, self->start_)) unlink(from);
    guard(nullptr, [&] { self->spare("replace", to); });
    return false;
}

FileProtection* FileProtection::of_running_code() noexcept {
    return innermost && innermost->is_in_force_ && innermost_frame() == &innermost->frame_
               ? innermost
               : nullptr;
}

bool FileProtection::may_close(int descriptor) noexcept {
    FileProtection* const self = of_running_code();
    if (!self || std::ranges::count(self->kept_open_, descriptor) == 0) return true;
    self->spared_descriptor_ = descriptor;
    return false;
}

// If there can be no stand-in, the empty path makes the plugin's call fail.
const char* FileProtection::path_to_open(const char* path, bool empties, int directory) noexcept {
    FileProtection* const self = path ? of_running_code() : nullptr;
    if (!self) return path;
    if (Usage* const usage = self->recording_) {
        const auto file = status_of(path, directory, 0);
        usage->has_made_one |= empties && !file;
        if (file) guard(nullptr, [&] { usage->opened.insert(identity_of(*file)); });
    }
    if (!empties) return path;
    const char* chosen = "";
    guard(nullptr, [&] {
        if (self->is_own_file(path, directory)) {
            chosen = path;
            return;
        }
        self->spare("empty", path);
        self->stand_in_ =
            File::checked(memfd_create("stand-in", MFD_CLOEXEC), "cannot make a file");
        self->stand_in_path_ =
            File::descriptors_directory() + std::to_string(self->stand_in_.descriptor());
        chosen = self->stand_in_path_.c_str();
    });
    return chosen;
}

} // namespace tenon::core
