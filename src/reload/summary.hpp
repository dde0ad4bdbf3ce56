// Says in words what a plan does with each item of a state, for `tenon diff` and a reload's report.
#pragma once

#include "reload/plan.hpp"

namespace tenon::core {

struct Remark {
    std::string text;
    bool is_refusal = false;
};

// The values that the members of a newly constructed object have had, as text.
using FirstValues = std::map<tn_quark, std::string>;

// Lists what is added, converted, renamed, dropped, lost, kept and fresh, and which defaults
// change. A member's default is taken from `old` and `next` if both have it, and otherwise from the
// definitions, which have those that the compiler knew.
std::vector<Remark> summarise(const StatePlan& plan, const FirstValues& old = {},
                              const FirstValues& next = {});

} // namespace tenon::core
