#include "base/platform/file.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

constinit std::array<std::atomic<bool>, 1024> owned_descriptors{};

void set_owned(int descriptor, bool is_owned) noexcept {
    if (const auto index = static_cast<std::size_t>(descriptor); index < owned_descriptors.size())
        owned_descriptors[index].store(is_owned, std::memory_order_relaxed);
}

struct stat status_of(int descriptor) {
    struct stat status{};
    if (fstat(descriptor, &status) != 0) fail_errno("cannot examine it");
    return status;
}

FileStamp stamp_from(const struct stat& status) noexcept {
    // The time in nanoseconds wraps around for dates centuries away. That does no harm, because
    // stamps are only compared for equality.
    const std::uint64_t modified = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1000000000 +
                                   static_cast<std::uint64_t>(status.st_mtim.tv_nsec);
    return {status.st_dev, status.st_ino, static_cast<std::size_t>(status.st_size),
            static_cast<std::int64_t>(modified)};
}

constexpr int for_reading = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

std::pair<File, FileStamp> open_regular(int directory, const std::string& path) {
    File file = File::checked(openat(directory, path.c_str(), for_reading), "cannot open it");
    const struct stat status = status_of(file.descriptor());
    if (S_ISDIR(status.st_mode)) fail(TN_BAD_FILE, "it is a directory");
    if (!S_ISREG(status.st_mode)) fail(TN_BAD_FILE, "it is not a regular file");
    return {std::move(file), stamp_from(status)};
}

} // namespace

File::File(int adopted) noexcept : descriptor_(adopted) { set_owned(descriptor_, true); }

File::~File() {
    set_owned(descriptor_, false);
    if (descriptor_ >= 0) close(descriptor_);
}

bool File::is_owned(int descriptor) noexcept {
    const auto index = static_cast<std::size_t>(descriptor);
    return index < owned_descriptors.size() && owned_descriptors[index];
}

File File::checked(int descriptor, const char* doing) {
    if (descriptor < 0) fail_errno(doing);
    return File(descriptor);
}

std::pair<File, FileStamp> File::open(const std::string& path) {
    return open_regular(AT_FDCWD, path);
}

FileStamp File::stamp() const { return stamp_from(status_of(descriptor_)); }

std::string File::read(const FileStamp& expected) const {
    std::string bytes(expected.size, '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t got =
            pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) fail_errno("cannot read it");
        done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
    if (done < bytes.size() || stamp() != expected)
        fail(TN_BAD_FILE, "it changed while it was being read; try again once it is complete");
    return bytes;
}

void File::write(std::string_view bytes) const {
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
        fail(
            TN_LIMIT,
            "its private copy would have {} bytes, and `ulimit -f` allows {}; raise that limit, or "
            "load it in place",
            bytes.size(), limit.rlim_cur);
    while (!bytes.empty()) {
        const ssize_t sent = ::write(descriptor_, bytes.data(), bytes.size());
        if (sent < 0 && errno != EINTR) fail_errno("cannot make a private copy");
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
}

File File::sealed(std::string_view bytes, const std::string& label) {
    constexpr std::size_t longest_label = 249; // memfd_create(2) refuses longer names.
    File file = checked(
        memfd_create(label.substr(0, longest_label).c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING),
        "cannot make a private copy");
    file.write(bytes);
    if (fcntl(file.descriptor_, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) != 0)
        fail_errno("cannot seal the private copy");
    return file;
}

std::string File::descriptors_directory() {
    // Get the process id from the link /proc/self. The path cannot contain /proc/self, which a
    // debugger would take to mean the debugger's own process. getpid() will not do either, since
    // the mounted /proc may belong to another PID namespace.
    std::array<char, 32> process{};
    if (readlink("/proc/self", process.data(), process.size() - 1) < 0)
        fail_errno("cannot read /proc/self, which loading a private copy needs");
    return fmt::format("/proc/{}/fd/", process.data());
}

std::optional<FileStamp> stamp_of(const std::string& path) noexcept {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 ? std::optional(stamp_from(status)) : std::nullopt;
}

// This asks for a read lease (F_SETLEASE), which the kernel refuses while any process has the file
// open for writing. If a writer opens the file during the lease, the kernel sends this process a
// signal, so F_SETSIG selects SIGURG, which is ignored by default. NFS and SMB also refuse a lease
// whenever the server has not delegated the file, so their answer means nothing.
bool is_being_written(const std::string& path) noexcept {
    const File file(open(path.c_str(), for_reading));
    struct statfs system{};
    if (fstatfs(file.descriptor(), &system) != 0) return false;
    constexpr std::uint32_t smb_one = 0xff534d42; // Older kernels' headers lack these two.
    constexpr std::uint32_t smb_two = 0xfe534d42;
    if (const auto type = static_cast<std::uint32_t>(system.f_type);
        type == NFS_SUPER_MAGIC || type == smb_one || type == smb_two)
        return false;
    return fcntl(file.descriptor(), F_SETSIG, SIGURG) == 0 &&
           fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

Directory::Directory(const std::string& path)
    : file_(File::checked(::open(path.c_str(), for_reading | O_DIRECTORY), "cannot open it")),
      path_(std::filesystem::absolute(path) / "") {}

std::string Directory::identity() const { return std::filesystem::weakly_canonical(path_); }

std::vector<Directory::Entry> Directory::entries_ending(std::string_view suffix) const {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path_.c_str()), closedir);
    if (!listing) fail_errno("cannot list " + path_);
    std::vector<Entry> entries;
    while (const dirent* const each = readdir(listing.get())) // NOLINT(concurrency-mt-unsafe)
        if (const std::string_view name = each->d_name; name.ends_with(suffix) && name[0] != '.')
            entries.push_back({std::string(name), each->d_type == DT_REG});
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
}

File Directory::open(const Entry& entry) const {
    if (!entry.is_regular) return open_regular(file_.descriptor(), entry.name).first;
    return File::checked(openat(file_.descriptor(), entry.name.c_str(), for_reading),
                         "cannot open it");
}

} // namespace tenon::core
