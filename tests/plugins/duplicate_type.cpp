#include <tenon/tenon.hpp>

struct Thing {};

TENON_PLUGIN("duplicate_type", "1");
TENON_EXPORT(tenon::type<Thing>("test.First"));
TENON_EXPORT(tenon::type<Thing>("test.Twice"));
TENON_EXPORT(tenon::type<Thing>("test.Twice"));
