// The watch of a file source, which follows whatever file a path leads to. Watching the file
// reports changes to its contents, and watching each directory on the path reports its replacement.
#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include <tenon/source.h>

#include "base/platform/notifier.hpp"
#include "dispatch/manager.hpp"
#include "dispatch/timeout.hpp"
#include "source/watch.hpp"

namespace tenon::core {
namespace {

class FileWatch;

// Pairs an inotify watch number with the name of an entry in the watched directory. An empty name
// stands for the watched file itself.
using Interest = std::pair<int, std::string>;

// Owns the process's inotify descriptor, and passes each notice to the watches that it concerns.
class FileWatches final : public Notifier, Listener {
public:
    FileWatches() : Listener(descriptor(), Direction::Read) {}

    // Subscribes `watcher` to the notices for `interest`. It keeps a string_view of the name in
    // `interest`, which must outlive the subscription, so that remove() need not allocate.
    void add(const Interest& interest, FileWatch& watcher) TENON_REQUIRES(manager_access) {
        watchers_[interest.first].emplace(interest.second, &watcher);
    }

    void remove(const Interest& interest, FileWatch& watcher) noexcept
        TENON_REQUIRES(manager_access) {
        const auto found = watchers_.find(interest.first);
        if (found == watchers_.end()) return;
        found->second.erase({interest.second, &watcher});
        if (!found->second.empty()) return;
        forget(interest.first);
        watchers_.erase(found);
    }

private:
    using Watchers = std::set<std::pair<std::string_view, FileWatch*>>;

    void ready() noexcept override TENON_REQUIRES(manager_access);
    std::set<FileWatch*> concerned_by(const Notice& notice) const TENON_REQUIRES(manager_access);

    std::map<int, Watchers> watchers_ TENON_GUARDED_BY(manager_access);
};

class FileWatch final : public Watch, Timeout {
public:
    explicit FileWatch(const char* path) : path_(std::filesystem::absolute(path)) {}
    ~FileWatch() override {
        unschedule();
        keep_only({});
    }

    void start(EventSink& source) override TENON_REQUIRES(manager_access) {
        source_ = &source;
        follow_path();
    }

    // Schedules a check of the path. Call it when a lack of memory may have hidden a change.
    void catch_up_later() noexcept TENON_REQUIRES(manager_access) {
        schedule(Clock::now() + std::chrono::milliseconds(50));
    }

    void tell(const Notifier::Notice& notice) noexcept TENON_REQUIRES(manager_access) {
        using What = Notifier::What;
        std::uint64_t changes = 0;
        if (notice.what == What::Lost)
            changes = TN_FILE_WRITTEN | TN_FILE_ATTRIBUTES;
        else if (notice.watch == file_ && (notice.what == What::Written || !notice.entry.empty()))
            changes = TN_FILE_WRITTEN;
        else if (notice.watch == file_ && notice.what == What::Attributes)
            changes = TN_FILE_ATTRIBUTES;
        const std::optional<int> before = file_;
        // If the path cannot be followed any more, the existing inotify watches stay in place.
        const auto follow = [&] {
            manager_access.assume_held();
            follow_path();
        };
        if (notice.what != What::Written && guard(nullptr, follow) == TN_NO_MEMORY)
            catch_up_later();
        source_->merge(changes | (file_ != before ? TN_FILE_REPLACED : 0));
    }

private:
    void expire() noexcept override TENON_REQUIRES(manager_access) {
        tell({0, Notifier::What::Lost, {}});
    }

    // Sets up inotify watches along the path, and repeats that until they stop changing. A
    // directory may be created meanwhile, and inotify reports that only if its parent was already
    // watched.
    void follow_path() TENON_REQUIRES(manager_access) {
        constexpr int most_tries = 8;
        for (int tries = 0; tries < most_tries; ++tries) {
            const std::set<Interest> before = interests_;
            walk_path();
            if (interests_ == before) break;
        }
    }

    // Watches each directory on the path, following symbolic links, and then the file itself.
    void walk_path() TENON_REQUIRES(manager_access) {
        constexpr int most_links = 40;
        std::set<Interest> found;
        const auto watch = [&](const std::filesystem::path& path,
                               const std::string& entry) TENON_REQUIRES(manager_access) {
            const std::optional<int> number = immortal<FileWatches>().watch(path, entry.empty());
            if (!number) return number;
            immortal<FileWatches>().add(*interests_.emplace(*number, entry).first, *this);
            found.emplace(*number, entry);
            return number;
        };
        std::filesystem::path reached;
        std::deque<std::filesystem::path> ahead(path_.begin(), path_.end());
        for (int links = 0; !ahead.empty() && links < most_links;) {
            const std::filesystem::path part = std::move(ahead.front());
            ahead.pop_front();
            if (part.has_filename()) watch(reached, part);
            std::error_code not_a_link;
            const std::filesystem::path target =
                std::filesystem::read_symlink(reached / part, not_a_link);
            if (not_a_link) reached /= part;
            links += not_a_link ? 0 : 1;
            ahead.insert(ahead.begin(), target.begin(), target.end());
        }
        file_ = watch(path_, "");
        keep_only(found);
    }

    // NOLINTNEXTLINE(*-exception-escape): FileWatches already exists if `interests_` is not empty.
    void keep_only(const std::set<Interest>& wanted) noexcept TENON_REQUIRES(manager_access) {
        std::erase_if(interests_, [&](const Interest& each) TENON_REQUIRES(manager_access) {
            if (wanted.contains(each)) return false;
            immortal<FileWatches>().remove(each, *this);
            return true;
        });
    }

    const std::filesystem::path path_;
    EventSink* source_ TENON_GUARDED_BY(manager_access) = nullptr;
    std::optional<int> file_ TENON_GUARDED_BY(manager_access); // The inotify watch of the file.
    std::set<Interest> interests_ TENON_GUARDED_BY(manager_access);
};

std::set<FileWatch*> FileWatches::concerned_by(const Notice& notice) const {
    std::set<FileWatch*> concerned;
    const auto take = [&](const Watchers& watchers, const std::string* entry) {
        for (auto each = entry ? watchers.lower_bound({*entry, nullptr}) : watchers.begin();
             each != watchers.end() && (!entry || each->first == *entry); ++each)
            concerned.insert(each->second);
    };
    if (notice.what == What::Lost) {
        for (const auto& [number, watchers] : watchers_) take(watchers, nullptr);
    } else if (const auto found = watchers_.find(notice.watch); found != watchers_.end()) {
        const std::string itself;
        take(found->second, notice.entry.empty() ? nullptr : &itself);
        take(found->second, &notice.entry);
    }
    return concerned;
}

void FileWatches::ready() noexcept {
    const tn_status status = guard(nullptr, [&] {
        manager_access.assume_held();
        for (const Notice& notice : read())
            for (FileWatch* each : concerned_by(notice)) each->tell(notice);
    });
    if (status != TN_OK)
        for (const auto& [number, watchers] : watchers_)
            for (const auto& [entry, each] : watchers) each->catch_up_later();
    rearm();
}

} // namespace

std::unique_ptr<Watch> watch_file(const char* path) { return std::make_unique<FileWatch>(path); }

} // namespace tenon::core
