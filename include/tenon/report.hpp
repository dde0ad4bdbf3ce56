// What an unload or a reload did, or what holds a plugin.
#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <new>
#include <string>
#include <vector>

#include <tenon/report.h>

namespace tenon {

// Something that keeps code mapped.
struct Holder {
    tn_holder_kind kind;
    std::string version; // Of the code that is held.
    std::string what;    // An object's type, or the dynamic linker's reason.
    std::size_t count;
    std::string text; // For people: "2 demo.Tally objects".
};

// True of the moment at which it was made. It prints as one line.
class Report {
public:
    // Whether all the code that was unloaded or replaced has gone.
    bool unmapped() const noexcept { return unmapped_; }
    const std::vector<Holder>& holders() const noexcept { return holders_; }
    const std::string& text() const noexcept { return text_; }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const Report& report) {
        return stream << report.text_;
    }

protected:
    friend class Plugin;

    explicit Report(const tn_report* report) noexcept : unmapped_(tn_report_unmapped(report)) {
        copy([&] {
            text_ = tn_report_text(report);
            while (const tn_holder* each = tn_report_holder(report, holders_.size()))
                holders_.push_back(
                    {each->kind, each->version, each->what, each->count, each->text});
        });
    }

    // The change has happened, so a shortage of memory may only shorten the report.
    template <class Copy> static void copy(Copy part) noexcept {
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

    // How many objects moved to the new code, in all and by type. Those that stayed are among the
    // holders.
    std::size_t moved() const noexcept { return moved_; }
    const std::vector<Moved>& moved_by_type() const noexcept { return by_type_; }

    // For how long, in all, callers were held back.
    std::chrono::nanoseconds pause() const noexcept { return pause_; }

private:
    friend class Plugin;

    explicit ReloadReport(const tn_report* report)
        : Report(report), pause_(tn_report_pause_ns(report)) {
        std::size_t count = 0;
        for (std::size_t i = 0; tn_report_moved_by_type(report, i, &count); ++i) moved_ += count;
        copy([&] {
            while (const char* type = tn_report_moved_by_type(report, by_type_.size(), &count))
                by_type_.push_back({type, count});
        });
    }

    std::size_t moved_ = 0;
    std::vector<Moved> by_type_;
    std::chrono::nanoseconds pause_;
};

} // namespace tenon
