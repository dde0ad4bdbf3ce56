#include "base/platform/copy_store.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/platform/environment.hpp"

namespace tenon::core::copy_store {
namespace {

constexpr std::time_t day = std::time_t{24} * 60 * 60;

// Another user could replace the files in a directory that is not ours alone.
bool is_private(const std::string& directory) noexcept {
    struct stat status{};
    return lstat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

// Returns the store's path, after making it if need be, or an empty string if there is no place.
// /var/tmp comes first because it outlasts a restart, as core files do.
std::string find_store() {
    const std::string chosen = environment("TMPDIR");
    const std::string name = "/tenon-" + std::to_string(geteuid());
    for (const char* usual : {"/var/tmp", "/tmp"}) {
        std::string store = (chosen.starts_with('/') ? chosen : usual) + name;
        struct statvfs system{};
        if ((is_private(store) || mkdir(store.c_str(), S_IRWXU) == 0) &&
            statvfs(store.c_str(), &system) == 0 && !(system.f_flag & ST_NOEXEC))
            return store;
    }
    return {};
}

// Returns the copy at `path`, locked, if it holds exactly `bytes`.
std::optional<File> open_if_equal(const std::string& path, std::string_view bytes) {
    File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (flock(file.descriptor(), LOCK_SH | LOCK_NB) != 0 ||
        fstat(file.descriptor(), &status) != 0 || status.st_nlink == 0 ||
        static_cast<std::size_t>(status.st_size) != bytes.size())
        return std::nullopt;
    char chunk[16384];
    for (std::size_t at = 0; at < bytes.size();) {
        const ssize_t got = read(file.descriptor(), chunk, sizeof chunk);
        if (got <= 0 || !bytes.substr(at).starts_with({chunk, static_cast<std::size_t>(got)}))
            return std::nullopt;
        at += static_cast<std::size_t>(got);
    }
    // The time of modification says when the copy was last used, to within an hour.
    if (std::time(nullptr) - status.st_mtime > day / 24) futimens(file.descriptor(), nullptr);
    return file;
}

// The file gets its name only when it is complete, and is locked before that.
File write_new(const std::string& path, std::string_view bytes) {
    std::string unfinished = path.substr(0, path.rfind('/')) + "/unfinished-XXXXXX";
    File file = File::checked(mkostemp(unfinished.data(), O_CLOEXEC), "cannot make a copy");
    try {
        flock(file.descriptor(), LOCK_SH);
        file.write(bytes);
        if (fchmod(file.descriptor(), S_IRUSR) != 0 ||
            rename(unfinished.c_str(), path.c_str()) != 0)
            fail_errno("cannot make a copy");
    } catch (...) {
        unlink(unfinished.c_str());
        throw;
    }
    return file;
}

// A security module such as SELinux may forbid running code from the store. It is asked only once.
bool may_run(const File& copy) noexcept {
    static constinit std::atomic<bool> is_allowed = false;
    if (is_allowed) return true;
    void* const page = mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, copy.descriptor(), 0);
    return page != MAP_FAILED && (is_allowed = munmap(page, 1) == 0);
}

// One directory of the store.
struct Stored {
    explicit Stored(const std::string& path) : directory(path) {
        struct stat status{};
        if (stat(path.c_str(), &status) == 0) last_used = status.st_mtim;
        for (const Directory::Entry& each : Directory(path).entries_ending("")) {
            const std::string& file = files.emplace_back(path + '/' + each.name);
            if (lstat(file.c_str(), &status) != 0) continue;
            bytes += static_cast<std::size_t>(status.st_size);
            if (status.st_mtim.tv_sec > last_used.tv_sec) last_used = status.st_mtim;
        }
    }

    void remove_unless_in_use() const {
        std::vector<File> locked;
        for (const std::string& each : files) {
            const File& file =
                locked.emplace_back(open(each.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
            if (file.descriptor() >= 0 && flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) return;
        }
        for (const std::string& each : files) unlink(each.c_str());
        rmdir(directory.c_str());
    }

    std::string directory;
    std::vector<std::string> files;
    std::size_t bytes = 0;
    timespec last_used{};
};

void trim(const std::string& store) {
    std::vector<Stored> all;
    for (const Directory::Entry& each : Directory(store).entries_ending(""))
        guard(nullptr,
              [&] { all.emplace_back(store + '/' + each.name); }); // It may have just gone.
    std::ranges::sort(all, std::greater(), [](const Stored& each) {
        return std::pair(each.last_used.tv_sec, each.last_used.tv_nsec);
    });
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
        bytes += all[i].bytes;
        if (i >= limits::stored_copies || bytes > limits::stored_bytes ||
            std::time(nullptr) - all[i].last_used.tv_sec > limits::stored_days * day)
            all[i].remove_unless_in_use();
    }
}

// Trimming reads the whole store. So a process does it for its first new copy, and then whenever it
// has added a sixteenth of either limit.
void trim_if_due(const std::string& store, std::size_t added) {
    static constinit std::atomic<std::size_t> since_trimming = limits::stored_bytes;
    const std::size_t weight = std::max(added, limits::stored_bytes / limits::stored_copies);
    if (since_trimming.fetch_add(weight) + weight < limits::stored_bytes / 16) return;
    since_trimming = 0;
    trim(store);
}

} // namespace

std::optional<Copy> provide(const std::string& key, const std::string& name,
                            std::string_view bytes) {
    const std::string store = find_store();
    if (store.empty()) return std::nullopt;
    const std::string directory = store + '/' + key;
    // The store's own listing skips hidden files.
    std::string path = directory + (name.starts_with('.') ? "/_" : "/") + name;
    if (std::optional<File> found = open_if_equal(path, bytes)) {
        if (!may_run(*found)) return std::nullopt;
        return Copy{*std::move(found), std::move(path)};
    }
    mkdir(directory.c_str(), S_IRWXU);
    File file;
    if (guard(nullptr, [&] { file = write_new(path, bytes); }) != TN_OK) {
        rmdir(directory.c_str());
        return std::nullopt;
    }
    guard(nullptr, [&] { trim_if_due(store, bytes.size()); });
    if (!may_run(file)) return std::nullopt;
    return Copy{std::move(file), std::move(path)};
}

// A large file is only linked to, so a rebuild takes it from older copies.
void add_companion(const std::string& copy, const std::string& name, const std::string& original) {
    const std::string path = copy.substr(0, copy.rfind('/') + 1) + name;
    if (path == copy) return;
    guard(nullptr, [&] {
        const auto [file, stamp] = File::open(original);
        if (stamp.size > limits::stored_bytes / 8) {
            if (symlink(original.c_str(), path.c_str()) != 0) fail_errno("cannot link to it");
        } else if (const std::string bytes = file.read(stamp); !open_if_equal(path, bytes)) {
            write_new(path, bytes);
        }
    });
}

} // namespace tenon::core::copy_store
