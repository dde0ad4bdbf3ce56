#include "base/platform/notifier.hpp"

#include <array>
#include <cerrno>

#include <sys/inotify.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace tenon::core {

Notifier::Notifier()
    : file_(File::checked(inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "cannot start inotify")) {}

std::optional<int> Notifier::watch(const std::string& path, bool contents) const {
    constexpr std::uint32_t renames =
        IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;
    const int added = inotify_add_watch(
        descriptor(), path.c_str(), IN_MASK_ADD | renames | IN_ATTRIB | (contents ? IN_MODIFY : 0));
    if (added >= 0) return added;
    if (errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP)
        return std::nullopt;
    if (errno == ENOSPC) fail(TN_LIMIT, "fs.inotify.max_user_watches has been reached");
    fail_errno(path);
}

void Notifier::forget(int watch) const noexcept { inotify_rm_watch(descriptor(), watch); }

std::vector<Notifier::Notice> Notifier::read() const {
    alignas(inotify_event) std::array<char, 16384> buffer; // NOLINT(*-member-init)
    const ssize_t size = ::read(descriptor(), buffer.data(), buffer.size());
    std::vector<Notice> notices;
    for (const char* at = buffer.data(); at - buffer.data() < size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(at);
        const What what = event.mask & IN_Q_OVERFLOW ? What::Lost
                          : event.mask & IN_MODIFY   ? What::Written
                          : event.mask & IN_ATTRIB   ? What::Attributes
                                                     : What::Renamed;
        notices.push_back({event.wd, what, event.len > 0 ? at + sizeof event : ""});
        at += sizeof event + event.len;
    }
    return notices;
}

} // namespace tenon::core
