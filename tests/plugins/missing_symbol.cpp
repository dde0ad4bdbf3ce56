#include <tenon/tenon.hpp>

extern "C" __attribute__((visibility("default"))) void defined_nowhere();

struct Tally {
    Tally() { defined_nowhere(); }
};

TENON_PLUGIN("tally", "4.0.0");
TENON_EXPORT(tenon::type<Tally>("demo.Tally"));
