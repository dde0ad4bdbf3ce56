#include "plugin/report.hpp"

#include <algorithm>

using namespace tenon::core;

namespace {

std::string describe(const Holder& holder) {
    const auto counted = [&](std::string_view one, std::string_view many) {
        return fmt::format("{} {}", holder.count, holder.count == 1 ? one : many);
    };
    switch (holder.kind) {
    case TN_HOLDER_LOAD: return counted("load", "loads");
    case TN_HOLDER_OBJECT: return counted(holder.what + " object", holder.what + " objects");
    case TN_HOLDER_FUNCTION: return counted("function", "functions");
    case TN_HOLDER_BOXED: return counted("boxed value", "boxed values");
    case TN_HOLDER_TASK: return counted("task", "tasks");
    case TN_HOLDER_SOURCE: return counted("handler", "handlers") + " of " + holder.what;
    case TN_HOLDER_THREAD:
        return holder.count == 1 ? holder.what
                                 : fmt::format("{} ({} of them)", holder.what, holder.count);
    case TN_HOLDER_PLUGIN: return fmt::format("plugin {}, which needs it", holder.what);
    case TN_HOLDER_HELPER: return "code that calls the helper " + holder.what;
    case TN_HOLDER_CALL: return counted("thread in a call", "threads in calls");
    case TN_HOLDER_CLASS:
        return counted("reference", "references") + " to the class of " + holder.what;
    case TN_HOLDER_DEFAULT_TABLE:
        return counted("reference", "references") + " to the default table of " + holder.what;
    case TN_HOLDER_TYPE: return fmt::format("the type {}, which inherits its code", holder.what);
    case TN_HOLDER_SHUTDOWN:
        return "its shutdown hook, which waits until the newer code shuts down";
    default:
        return fmt::format("the dynamic linker{} ({})",
                           holder.count > 1
                               ? fmt::format(", with {} earlier generation{}", holder.count - 1,
                                             holder.count > 2 ? "s" : "")
                               : "",
                           holder.what);
    }
}

} // namespace

std::string tenon::core::describe_time(Clock::duration time) {
    const double seconds = std::chrono::duration<double>(time).count();
    if (seconds >= 1) return fmt::format("{:.1f} s", seconds);
    return seconds >= 0.01 ? fmt::format("{:.0f} ms", seconds * 1e3)
                           : fmt::format("{:.0f} us", seconds * 1e6);
}

void tn_report::describe_reload(const std::string& what) {
    std::size_t objects = 0;
    for (const auto& [type, count] : moved) objects += count;
    text = fmt::format("reloaded {}, moving {} object{} in a pause of {}, after waiting {}; {}",
                       what, objects, objects == 1 ? "" : "s", describe_time(disturbance.pause),
                       describe_time(waited),
                       disturbance.longest_pause.count() == 0
                           ? "no caller was held"
                           : "a caller was held for " + describe_time(disturbance.longest_pause));
    for (const std::string& each : changes) text += "; " + each;
}

void tn_report::add(const std::string& version, const std::vector<Holder>& found) {
    unmapped = false;
    text += fmt::format("; {}version {} {}", subject, version,
                        found.empty() ? "is closing" : "is held by ");
    const char* const kept_version = strings.emplace_back(version).c_str();
    for (const Holder& holder : found) {
        const std::string& described = strings.emplace_back(describe(holder));
        text += (&holder == found.data() ? "" : ", ") + described;
        holders.push_back({sizeof(tn_holder), holder.kind, kept_version,
                           strings.emplace_back(holder.what).c_str(), holder.count,
                           described.c_str()});
    }
}

bool tn_report::has_objects_that_stayed() const noexcept {
    return std::ranges::any_of(holders, [](const tn_holder& each) {
        return each.kind == TN_HOLDER_OBJECT || each.kind == TN_HOLDER_TYPE;
    });
}

void tn_report_free(tn_report* report) noexcept { delete report; }

bool tn_report_unmapped(const tn_report* report) noexcept { return report && report->unmapped; }

const tn_holder* tn_report_holder(const tn_report* report, size_t index) noexcept {
    return report && index < report->holders.size() ? &report->holders[index] : nullptr;
}

const char* tn_report_text(const tn_report* report) noexcept {
    return report ? report->text.c_str() : "";
}

const char* tn_report_moved_by_type(const tn_report* report, size_t index, size_t* count) noexcept {
    if (!report || index >= report->moved.size()) return nullptr;
    const auto& [type, objects] = report->moved[index];
    if (count) *count = objects;
    return type.c_str();
}

const char* tn_report_change(const tn_report* report, size_t index) noexcept {
    return report && index < report->changes.size() ? report->changes[index].c_str() : nullptr;
}

int64_t tn_report_pause_ns(const tn_report* report) noexcept {
    return report ? std::chrono::nanoseconds(report->disturbance.pause).count() : 0;
}

int64_t tn_report_waited_ns(const tn_report* report) noexcept {
    return report ? std::chrono::nanoseconds(report->waited).count() : 0;
}

int64_t tn_report_longest_pause_ns(const tn_report* report) noexcept {
    return report ? std::chrono::nanoseconds(report->disturbance.longest_pause).count() : 0;
}
