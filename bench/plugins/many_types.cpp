// One class under the names BenchSmall0000 to BenchSmall0999.
#include "adder.hpp"

#define EXPORT_1(name) TENON_EXPORT(tenon::type<bench::Small>(name).implements<bench::Adder>())
// Three copies, because a macro cannot expand inside itself.
// clang-format off
#define EXPORT_10(p) EXPORT_1(p "0"); EXPORT_1(p "1"); EXPORT_1(p "2"); EXPORT_1(p "3"); \
    EXPORT_1(p "4"); EXPORT_1(p "5"); EXPORT_1(p "6"); EXPORT_1(p "7"); EXPORT_1(p "8"); EXPORT_1(p "9")
#define EXPORT_100(p) EXPORT_10(p "0"); EXPORT_10(p "1"); EXPORT_10(p "2"); EXPORT_10(p "3"); \
    EXPORT_10(p "4"); EXPORT_10(p "5"); EXPORT_10(p "6"); EXPORT_10(p "7"); EXPORT_10(p "8"); EXPORT_10(p "9")
#define EXPORT_1000(p) EXPORT_100(p "0"); EXPORT_100(p "1"); EXPORT_100(p "2"); EXPORT_100(p "3"); \
    EXPORT_100(p "4"); EXPORT_100(p "5"); EXPORT_100(p "6"); EXPORT_100(p "7"); EXPORT_100(p "8"); EXPORT_100(p "9")
// clang-format on

TENON_PLUGIN("many", "1");
EXPORT_1000("BenchSmall0");
