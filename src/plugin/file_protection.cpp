#include "plugin/file_protection.hpp"

#include <algorithm>
#include <utility>

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/failure.hpp"

namespace tenon::core {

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
             "the constructor of {} would empty the file {}; open it for appending, or open it in "
             "on_post_init and keep its handle with TENON_KEEP",
             type, spared_);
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
    FileProtection* const self = empties && path ? of_running_code() : nullptr;
    if (!self) return path;
    const char* chosen = "";
    guard(nullptr, [&] {
        if (self->is_own_file(path, directory)) {
            chosen = path;
            return;
        }
        if (self->spared_.empty()) self->spared_ = path;
        self->stand_in_ =
            File::checked(memfd_create("stand-in", MFD_CLOEXEC), "cannot make a file");
        self->stand_in_path_ =
            File::descriptors_directory() + std::to_string(self->stand_in_.descriptor());
        chosen = self->stand_in_path_.c_str();
    });
    return chosen;
}

} // namespace tenon::core
