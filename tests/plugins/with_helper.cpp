#include "helper_library.hpp"

struct Thing {
    tenon::Function<int()> make() const { return make_in_helper(); }
};

TENON_PLUGIN("with_helper", "1");
TENON_EXPORT(tenon::type<Thing>("test.Thing").method<&Thing::make>("make"));
TENON_CLEANS_UP();
