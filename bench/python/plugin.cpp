#include <tenon/tenon.hpp>

#include "counter.hpp"

TENON_PLUGIN("counter", "1");
TENON_EXPORT(tenon::type<bench::Counter>("Counter")
                 .method<&bench::Counter::add>("add")
                 .property<&bench::Counter::value>("value")
                 .reloadable());
