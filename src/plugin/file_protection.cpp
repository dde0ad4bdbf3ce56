#include "plugin/file_protection.hpp"

#include <algorithm>
#include <cerrno>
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

bool is_before(statx_timestamp time, timespec moment) noexcept {
    using Time = std::pair<std::int64_t, std::int64_t>;
    return Time(time.tv_sec, time.tv_nsec) < Time(moment.tv_sec, moment.tv_nsec);
}

// If the file system does not record when a file was made, its last change has to do.
bool was_made_before(const struct statx& file, timespec moment) noexcept {
    return is_before(file.stx_mask & STATX_BTIME ? file.stx_btime : file.stx_ctime, moment);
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
bool FileProtection::is_own_file(const char* path, const std::optional<struct statx>& file) {
    const bool is_new = !file || !S_ISREG(file->stx_mode) ||
                        (file->stx_size == 0 && !is_before(file->stx_ctime, start_));
    if (is_new) own_files_.emplace(path);
    return own_files_.contains(path);
}

void FileProtection::record_constructors(Usage& usage) noexcept {
    usage.start = start_;
    usage_ = &usage;
}

void FileProtection::begin_destructor(const Usage& usage) noexcept {
    constructors_ = &usage;
    attempts_.clear();
}

void FileProtection::note_new_file() noexcept {
    if (FileProtection* const self = of_running_code()) self->usage_->has_made_one = true;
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

// Returns false if the code must get its way after all, since it might go on trying for ever.
bool FileProtection::pretend(const char* verb, const char* path,
                             const struct statx& file) noexcept {
    constexpr int most_attempts = 16;
    bool insists = false;
    guard(nullptr, [&] {
        insists = ++attempts_[identity_of(file)] > most_attempts;
        spare(verb, path);
        if (insists && constructors_ && spared_ == path) spared_.clear();
    });
    return !insists;
}

void FileProtection::make_stand_in() {
    stand_in_ = File::checked(memfd_create("stand-in", MFD_CLOEXEC), "cannot make a file");
    stand_in_path_ = File::descriptors_directory() + std::to_string(stand_in_.descriptor());
}

// The descriptor is replaced only if it seems to belong to the state that will be destroyed.
void FileProtection::prepare_to_cut(int descriptor, off_t size) noexcept {
    FileProtection* const self = of_running_code();
    const auto file = self ? status_of("", descriptor, AT_EMPTY_PATH) : std::nullopt;
    if (!file || std::cmp_greater_equal(size, file->stx_size) || self->may_lose(*file)) return;
    const bool is_opened =
        self->usage_->opened.contains(identity_of(*file)) ||
        (self->constructors_ && self->constructors_->opened.contains(identity_of(*file)));
    if (!is_opened || std::ranges::count(self->kept_open_, descriptor) > 0) return;
    guard(nullptr, [&] {
        const std::string link = File::descriptors_directory() + std::to_string(descriptor);
        self->spare("cut short", std::filesystem::read_symlink(link));
        self->make_stand_in();
        dup3(self->stand_in_.descriptor(), descriptor, O_CLOEXEC);
    });
}

// Removing a symbolic link loses no data, but cutting a file follows the link.
bool FileProtection::may_cut(const char* path, int directory, off_t size) noexcept {
    FileProtection* const self = path ? of_running_code() : nullptr;
    if (!self) return true;
    const auto file = status_of(path, directory, size == whole_file ? AT_SYMLINK_NOFOLLOW : 0);
    return !file || std::cmp_greater_equal(size, file->stx_size) || self->may_lose(*file) ||
           !self->pretend(size == whole_file ? "remove" : "cut short", path, *file);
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
    if (!source || !target || !S_ISREG(target->stx_mode) ||
        !was_made_before(*target, self->start_) || !self->pretend("replace", to, *target))
        return true;
    if (!was_made_before(*source, self->start_)) unlink(from);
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

// A file that the code believes it has removed or cut is treated like one that it empties. If there
// can be no stand-in, the empty path makes the plugin's call fail.
const char* FileProtection::path_to_open(const char* path, int flags, int directory) noexcept {
    FileProtection* const self = path ? of_running_code() : nullptr;
    if (!self) return path;
    const auto file = status_of(path, directory, 0);
    if (!file && (flags & O_CREAT)) note_new_file();
    if (file) guard(nullptr, [&] { self->usage_->opened.insert(identity_of(*file)); });
    if ((flags & (O_TRUNC | O_EXCL)) != O_TRUNC &&
        !(file && self->attempts_.contains(identity_of(*file))))
        return path;
    const char* chosen = "";
    guard(nullptr, [&] {
        if (self->is_own_file(path, file)) {
            chosen = path;
            return;
        }
        self->spare("empty", path);
        self->make_stand_in();
        chosen = self->stand_in_path_.c_str();
    });
    return chosen;
}

} // namespace tenon::core
