#include <string>

#include <tenon/tenon.hpp>

struct Thing {
    Thing() {
        static thread_local std::string per_thread;
        seen = per_thread += "used";
    }
    std::string seen;
};

TENON_PLUGIN("thread_local", "1");
TENON_EXPORT(tenon::type<Thing>("test.Thing").property<&Thing::seen>("seen"));
