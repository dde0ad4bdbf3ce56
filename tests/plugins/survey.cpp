// A plugin for the tests of the command, with every kind of value, constructor arguments, and every
// kind of data member. Version 2 edits the members and the types in them.
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <variant>

#include <tenon/tenon.hpp>

namespace survey {

#if VERSION == 1
enum class Mode { idle, scan };
#else
enum class Mode { idle, warm, scan };
#endif

struct Point {
    double x;
    double y;
};

struct Site {
    std::string name;
    std::filesystem::path chart;
    Mode mode;
    std::chrono::milliseconds dwell;
    std::optional<Point> at;
#if VERSION == 2
    std::optional<int> depth;
#endif
};

struct Route {
    std::string name;
    std::vector<Route> branches;
};

struct Plan {
    Site site_named(const std::string& name) const { return sites.at(name); }
    std::chrono::milliseconds total(const std::vector<Site>& visited) const {
        std::chrono::milliseconds sum = pause;
        for (const Site& each : visited) sum += each.dwell;
        return sum;
    }

    std::map<std::string, Site> sites;
    std::map<int, Mode> modes;
    std::map<std::pair<int, int>, std::string> grid;
    std::set<Mode> allowed;
    std::tuple<int, std::string, std::array<double, 2>> mark;
    std::variant<int, std::string, Site> goal;
    std::variant<Point, Route> path;
    std::chrono::milliseconds pause{};
    std::chrono::sys_time<std::chrono::milliseconds> begins;
    tenon::Value extra;
};

class Probe {
public:
    Probe(std::string device, Mode mode, std::optional<int> gain)
        : port(std::move(device)), mode_(mode), gain_(gain.value_or(1)) {}

    std::string describe() const { return port + " at gain " + std::to_string(gain_); }
    Mode mode() const { return mode_; }
    void visit(const Site& site) { visits_[site.name] += site.dwell; }

    const std::string port;

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    Mode mode_;
    int gain_;
    std::map<std::string, std::chrono::milliseconds> visits_;
    std::unique_ptr<std::FILE, Close> log_;
    std::string scratch_;
#if VERSION == 1
    int errors_ = 3;
    int spare_ = 0;

    TENON_STATE(TENON_FRESH(port), mode_, gain_, visits_, TENON_KEEP(log_), TENON_FRESH(scratch_),
                errors_, spare_);
#else
    long faults_ = 0;

    TENON_STATE(TENON_FRESH(port), mode_, gain_, visits_, TENON_KEEP(log_), TENON_FRESH(scratch_),
                TENON_RENAMED(errors_, faults_), TENON_DROPPED(spare_));
#endif
};

struct Odometer {
    double laps = 2.5;
};

struct Sample {
    std::vector<double> values;
};

} // namespace survey

TENON_BOXED(survey::Sample, "survey.Sample/1");

using survey::Plan;
using survey::Probe;

static int probes_made = 0;

TENON_PLUGIN("survey", VERSION == 1 ? "1" : "2");
TENON_EXPORT(tenon::type<Plan>("survey.Plan")
                 .method<&Plan::site_named>("site_named")
                 .method<&Plan::total>("total")
                 .property<&Plan::sites>("sites")
                 .property<&Plan::modes>("modes")
                 .property<&Plan::grid>("grid")
                 .property<&Plan::allowed>("allowed")
                 .property<&Plan::mark>("mark")
                 .property<&Plan::goal>("goal")
                 .property<&Plan::path>("path")
                 .property<&Plan::pause>("pause")
                 .property<&Plan::begins>("begins")
                 .property<&Plan::extra>("extra")
                 .reloadable());
TENON_EXPORT(tenon::type<Probe>("survey.Probe")
                 .constructor<std::string, survey::Mode, std::optional<int>>("port", "mode", "gain")
                 .method<&Probe::describe>("describe")
                 .method<&Probe::mode>("mode_now")
                 .method<&Probe::visit>("visit")
                 .property<&Probe::port>("port")
                 .reloadable());
TENON_EXPORT(tenon::type<survey::Odometer>("survey.Odometer").reloadable());
// The statics follow a type, to show that they are not taken for its members.
TENON_STATIC(probes_made);
