#include "messages.hpp"

// An aggregate lists nothing: all of its members are carried.
struct Planner {
    void watch(tenon::Ref<Census> other) { census = other; }
#if VERSION < 3
    std::string plan() {
        return "plan " + std::to_string(++plans) + " for " + std::to_string(census->count());
    }
#else
    std::string plan() { return "plan " + std::to_string(++plans) + " for " + census->count(); }
#endif

    tenon::Ref<Census> census;
    int plans = 0;
};

TENON_PLUGIN("planner", "1.0.0");
TENON_EXPORT(tenon::type<Planner>("demo.Planner")
                 .method<&Planner::watch>("watch")
                 .method<&Planner::plan>("plan")
                 .reloadable());
