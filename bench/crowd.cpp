// The pause and the memory of reloads that move very many objects.
#include <fstream>

#include <fmt/format.h>
#include <malloc.h>

#include <tenon/tenon.hpp>

#include "rows.hpp"

namespace bench {
namespace {

// Returns a line of /proc/self/status, such as the resident size "VmRSS:", in megabytes.
double megabytes(const std::string& key) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != key) {
    }
    double kibibytes = 0;
    check(static_cast<bool>(status >> kibibytes));
    return kibibytes * 1024 / 1e6;
}

void forget_peak() {
    check(static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush));
}

// The first reload moves each state out of its object's cell, and the second moves it back.
std::string reload_twice(std::size_t count) {
    const tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(RECORD);
    std::vector<tenon::Ref<>> all(count);
    malloc_trim(0); // Earlier rows have left free memory, which would hide the growth.
    const double empty = megabytes("VmRSS:");
    for (tenon::Ref<>& each : all) each = plugin.create("Record000", {{"label", "three"}});
    std::string lines;
    for (int round = 1; round <= 2; ++round) {
        forget_peak();
        const double before = megabytes("VmRSS:");
        const tenon::ReloadReport report = plugin.reload();
        check(report.moved() == count && all.back().get<std::string>("label") == "three");
        lines +=
            fmt::format("\n{:>9} {:>6} {:>9.1f} {:>9.1f} {:>9.1f} {:>9.1f}", count, round,
                        std::chrono::duration<double, std::milli>(report.pause()).count(),
                        before - empty, megabytes("VmHWM:") - empty, megabytes("VmRSS:") - empty);
    }
    return lines;
}

} // namespace

std::string crowd() {
    const std::string heading =
        fmt::format("{:>9} {:>6} {:>9} {:>9} {:>9} {:>9}", "objects", "reload", "pause ms",
                    "MB before", "MB peak", "MB after");
    const std::string fewer = reload_twice(100'000);
    return heading + fewer + reload_twice(1'000'000);
}

} // namespace bench
