// Reports, which say what an unload or a reload did, or what keeps a plugin mapped.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <new>
#include <string>
#include <vector>

#include <tenon/detail/time.hpp>
#include <tenon/listing.hpp>
#include <tenon/report.h>

namespace tenon {

// Something that keeps one version of a plugin's code mapped.
struct Holder {
    tn_holder_kind kind;
    std::string version; // The version of the plugin whose code is held.
    // The name of the type, plugin or other holder, or the dynamic linker's reason; see
    // tn_holder_kind.
    std::string what;
    std::size_t count;
    std::string text; // A readable summary, such as "2 demo.Tally objects".
};

// A snapshot of what keeps a plugin's code mapped. Writing it to a stream prints one line.
class Report {
public:
    // Returns true if all the code that was unloaded or replaced has been unmapped.
    bool unmapped() const noexcept { return unmapped_; }
    const std::vector<Holder>& holders() const& noexcept { return holders_; }
    const std::string& text() const& noexcept { return text_; }

    // A temporary report returns copies, so that a loop over `plugin.unload().holders()` is safe.
    std::vector<Holder> holders() const&& { return holders_; }
    std::string text() const&& { return text_; }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const Report& report) {
        return stream << report.text_;
    }

protected:
    friend class Plugin;

    explicit Report(const tn_report* report) noexcept : unmapped_(tn_report_unmapped(report)) {
        ignore_bad_alloc([&] {
            text_ = tn_report_text(report);
            const auto holder = [report](std::size_t i) { return tn_report_holder(report, i); };
            detail::make_vector<Holder>(detail::count_until_null(holder), [&](std::size_t i) {
                const tn_holder& each = *holder(i);
                return Holder{each.kind, each.version, each.what, each.count, each.text};
            }).swap(holders_);
        });
    }

    // Runs `part`, ignoring std::bad_alloc. The unload or reload has already happened, so running
    // out of memory must shorten the report rather than throw.
    template <class Copy> static void ignore_bad_alloc(Copy part) noexcept {
        try {
            part();
        } catch (const std::bad_alloc&) {
            return;
        }
    }

private:
    bool unmapped_;
    std::string text_;
    std::vector<Holder> holders_;
};

class UnloadReport : public Report {
    friend class Plugin;

    explicit UnloadReport(const tn_report* report) : Report(report) {}
};

class ReloadReport : public Report {
public:
    struct Moved {
        std::string type;
        std::size_t count;
    };

    // These return how many objects moved to the new code, in total and for each type. Objects that
    // stayed on the old code are listed in holders().
    std::size_t moved() const noexcept { return moved_; }
    const std::vector<Moved>& moved_by_type() const& noexcept { return by_type_; }
    std::vector<Moved> moved_by_type() const&& { return by_type_; }

    // Returns a sentence for each member that was added, converted, renamed, dropped, kept or made
    // afresh, and for each default that has changed.
    const std::vector<std::string>& changes() const& noexcept { return changes_; }
    std::vector<std::string> changes() const&& { return changes_; }

    // pause() is the total time for which the reload blocked new calls into the plugin. waited() is
    // how long it waited for running calls, queued work and holds. longest_pause() is the longest
    // time for which it blocked any one caller.
    std::chrono::nanoseconds pause() const noexcept { return pause_; }
    std::chrono::nanoseconds waited() const noexcept { return waited_; }
    std::chrono::nanoseconds longest_pause() const noexcept { return longest_pause_; }

private:
    friend class Plugin;
    friend class Runtime;

    explicit ReloadReport(const tn_report* report)
        : Report(report), pause_(tn_report_pause_ns(report)), waited_(tn_report_waited_ns(report)),
          longest_pause_(tn_report_longest_pause_ns(report)) {
        std::size_t count = 0;
        for (std::size_t i = 0; tn_report_moved_by_type(report, i, &count); ++i) moved_ += count;
        ignore_bad_alloc([&] {
            const auto type = [&](std::size_t i) {
                return tn_report_moved_by_type(report, i, &count);
            };
            detail::make_vector<Moved>(detail::count_until_null(type), [&](std::size_t i) {
                return Moved{type(i), count};
            }).swap(by_type_);
            const auto change = [report](std::size_t i) { return tn_report_change(report, i); };
            detail::make_vector<std::string>(detail::count_until_null(change), change)
                .swap(changes_);
        });
    }

    std::size_t moved_ = 0;
    std::vector<Moved> by_type_;
    std::vector<std::string> changes_;
    std::chrono::nanoseconds pause_;
    std::chrono::nanoseconds waited_;
    std::chrono::nanoseconds longest_pause_;
};

} // namespace tenon
