// Its objects need its statics until they are destroyed.
#include <cstdlib>

#include <tenon/tenon.hpp>

namespace {

bool statics_destroyed = false;

struct Census {
    ~Census() { statics_destroyed = true; }

    int born = 0;
} census;

struct Thing {
    ~Thing() {
        if (statics_destroyed) std::abort();
    }

    const int number = ++census.born;
};

} // namespace

TENON_PLUGIN("with_statics", "1");
TENON_EXPORT(tenon::type<Thing>("test.Thing").property<&Thing::number>("number"));
