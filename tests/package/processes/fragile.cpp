// An ordinary plugin: nothing in it says where it will run. Version 3 crashes as it starts.
#include <csignal>

#include "../contract/counter.hpp"

struct Fragile : demo::Counter {
    std::int64_t add(std::int64_t times) override { return count += times; }
    std::string describe() const override {
        return "version " + std::to_string(VERSION) + " counts " + std::to_string(count);
    }
    void crash() { std::raise(SIGSEGV); }
    void start() {
        if (VERSION == 3) crash();
    }

    std::int64_t count = 0;
};

TENON_PLUGIN("fragile", "1.0.0");
TENON_EXPORT(tenon::type<Fragile>("demo.Fragile")
                 .implements<demo::Counter>()
                 .method<&Fragile::crash>("crash")
                 .property<&Fragile::count>("count")
                 .on_start<&Fragile::start>()
                 .reloadable());
