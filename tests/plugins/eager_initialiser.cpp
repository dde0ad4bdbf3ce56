// Calls its host from a static initialiser.
#include "worker.hpp"

const bool done = [] {
    const auto probe = tenon::Runtime::current().create<test::Probe>("test.Probe");
    probe->event("initialise", [] { return std::int64_t{7}; });
    return true;
}();

TENON_PLUGIN("eager_initialiser", "1");
