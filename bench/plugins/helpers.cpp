#include <tenon/tenon.hpp>

namespace {
int add(int a, int b) { return a + b; }
} // namespace

TENON_PLUGIN("helpers", "1.0.0");
TENON_EXPORT(tenon::helper<&add>("bench.add"));
