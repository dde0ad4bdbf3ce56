// Exits with both plugins loaded, while one's static holds an object of the other. That one aborts
// if the object outlives its statics.
#include <cstdlib>

#include <tenon/tenon.hpp>

int main(int argc, char**) { // NOLINT(*-exception-escape)
    const tenon::Runtime runtime;
    const char* const paths[] = {PLUGIN_DIRECTORY "/libwith_statics.so",
                                 PLUGIN_DIRECTORY "/libhoarder.so"};
    runtime.load(paths[argc > 1 ? 1 : 0]);
    runtime.load(paths[argc > 1 ? 0 : 1]);
    runtime.create("test.Hoarder");
    std::exit(0); // NOLINT(concurrency-mt-unsafe)
}
