// Changes to whatever file a path leads to. Watching the file tells of its contents, and watching
// each directory on the way tells when it is replaced.
#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "base/platform/notifier.hpp"
#include "dispatch/sources/manager.hpp"
#include "dispatch/sources/source.hpp"
#include "dispatch/sources/timetable.hpp"

namespace tenon::core {
namespace {

class FileWatch;

// A watch of the notifier's and an entry of that directory. An empty entry is the file itself.
using Interest = std::pair<int, std::string>;

class FileWatches final : public Notifier, Listener {
public:
    FileWatches() : Listener(descriptor(), Direction::Read) {}

    // It borrows the entry, so that removing needs no memory.
    void add(const Interest& interest, FileWatch& watcher) {
        watchers_[interest.first].emplace(interest.second, &watcher);
    }

    void remove(const Interest& interest, FileWatch& watcher) noexcept {
        const auto found = watchers_.find(interest.first);
        if (found == watchers_.end()) return;
        found->second.erase({interest.second, &watcher});
        if (!found->second.empty()) return;
        forget(interest.first);
        watchers_.erase(found);
    }

private:
    using Watchers = std::set<std::pair<std::string_view, FileWatch*>>;

    void ready() noexcept override;
    std::set<FileWatch*> concerned_by(const Notice& notice) const;

    std::map<int, Watchers> watchers_;
};

class FileWatch final : public Watch, Appointment {
public:
    explicit FileWatch(const char* path) : path_(std::filesystem::absolute(path)) {}
    ~FileWatch() override {
        unschedule();
        keep_only({});
    }

    void start(Source& source) override {
        source_ = &source;
        follow_path();
    }

    // It may have missed something for want of memory.
    void catch_up_later() noexcept { schedule(Clock::now() + std::chrono::milliseconds(50)); }

    void tell(const Notifier::Notice& notice) noexcept {
        using What = Notifier::What;
        std::uint64_t changes = 0;
        if (notice.what == What::Lost)
            changes = TN_FILE_WRITTEN | TN_FILE_ATTRIBUTES;
        else if (notice.watch == file_ && (notice.what == What::Written || !notice.entry.empty()))
            changes = TN_FILE_WRITTEN;
        else if (notice.watch == file_ && notice.what == What::Attributes)
            changes = TN_FILE_ATTRIBUTES;
        const std::optional<int> before = file_;
        // What can no longer be watched stays as it was.
        if (notice.what != What::Written && guard(nullptr, [&] { follow_path(); }) == TN_NO_MEMORY)
            catch_up_later();
        source_->merge(changes | (file_ != before ? TN_FILE_REPLACED : 0));
    }

private:
    void expire() noexcept override { tell({0, Notifier::What::Lost, {}}); }

    // Directories may appear while it looks, and only those that it already watches would tell.
    void follow_path() {
        constexpr int most_tries = 8;
        for (int tries = 0; tries < most_tries; ++tries) {
            const std::set<Interest> before = interests_;
            look();
            if (interests_ == before) break;
        }
    }

    void look() {
        constexpr int most_links = 40;
        std::set<Interest> found;
        const auto watch = [&](const std::filesystem::path& path, const std::string& entry) {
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

    // NOLINTNEXTLINE(*-exception-escape): the notifier exists if there is an interest.
    void keep_only(const std::set<Interest>& wanted) noexcept {
        std::erase_if(interests_, [&](const Interest& each) {
            if (wanted.contains(each)) return false;
            immortal<FileWatches>().remove(each, *this);
            return true;
        });
    }

    const std::filesystem::path path_;
    Source* source_ = nullptr;
    std::optional<int> file_;
    std::set<Interest> interests_;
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
