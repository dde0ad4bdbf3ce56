#include "adder.hpp"

TENON_PLUGIN("one", "1");
TENON_EXPORT(tenon::type<bench::Small>("Small").implements<bench::Adder>().reloadable());
