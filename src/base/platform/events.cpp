#include "base/platform/events.hpp"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

bool control(const File& poller, int operation, int descriptor, Direction direction,
             std::uint64_t key) noexcept {
    epoll_event event{(direction == Direction::Read ? EPOLLIN : EPOLLOUT) | EPOLLONESHOT, {}};
    event.data.u64 = key;
    return epoll_ctl(poller.descriptor(), operation, descriptor, &event) == 0;
}

} // namespace

EventFd::EventFd()
    : file_(File::checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd")) {}

void EventFd::set() const noexcept { eventfd_write(descriptor(), 1); }

void EventFd::reset() const noexcept {
    eventfd_t count = 0;
    eventfd_read(descriptor(), &count);
}

TimerFd::TimerFd()
    : file_(File::checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "cannot make a timerfd")) {}

void TimerFd::set(Clock::time_point time) const noexcept {
    const itimerspec setting{{}, time == never ? timespec{} : to_timespec(time)};
    timerfd_settime(descriptor(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

Poller::Poller() : file_(File::checked(epoll_create1(EPOLL_CLOEXEC), "cannot start epoll")) {}

bool Poller::add(int descriptor, Direction direction, std::uint64_t key) const {
    if (control(file_, EPOLL_CTL_ADD, descriptor, direction, key)) return true;
    if (errno != EPERM) fail_errno("epoll refuses it");
    return false;
}

void Poller::arm(int descriptor, Direction direction, std::uint64_t key) const noexcept {
    control(file_, EPOLL_CTL_MOD, descriptor, direction, key);
}

void Poller::remove(int descriptor) const noexcept {
    control(file_, EPOLL_CTL_DEL, descriptor, Direction::Read, 0);
}

std::span<std::uint64_t> Poller::wait(std::span<std::uint64_t> keys) const noexcept {
    std::array<epoll_event, 64> events{};
    const int count = epoll_wait(file_.descriptor(), events.data(),
                                 static_cast<int>(std::min(events.size(), keys.size())), -1);
    if (count < 0 && errno != EINTR) fatal("the program has closed Tenon's epoll descriptor");
    keys = keys.first(static_cast<std::size_t>(std::max(count, 0)));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = events[i].data.u64;
    return keys;
}

File duplicate(int descriptor, Direction direction) {
    const int flags = fcntl(descriptor, F_GETFL);
    const bool reads = direction == Direction::Read;
    if (flags < 0 || (flags & O_PATH) || (flags & O_ACCMODE) == (reads ? O_WRONLY : O_RDONLY))
        fail(TN_INVALID_ARGUMENT, "descriptor {} is not open for {}", descriptor,
             reads ? "reading" : "writing");
    return File::checked(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                         "cannot duplicate the descriptor");
}

bool wait_until_ready(int descriptor, Direction direction, Clock::time_point deadline) noexcept {
    pollfd wanted{descriptor, direction == Direction::Read ? short{POLLIN} : short{POLLOUT}, 0};
    const timespec left =
        to_timespec(Clock::time_point(std::max(deadline - Clock::now(), Clock::duration())));
    return ppoll(&wanted, 1, &left, nullptr) > 0;
}

// A regular file is measured with fstat, because its size may not fit the int that FIONREAD gives.
std::optional<std::uint64_t> bytes_to_read(int descriptor) noexcept {
    if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return std::max<off_t>(status.st_size - lseek(descriptor, 0, SEEK_CUR), 0);
    if (int count = 0; ioctl(descriptor, FIONREAD, &count) == 0) return count;
    return std::nullopt;
}

} // namespace tenon::core
