// The compiler's time for a plugin.
#include <cstdlib>

#include "rows.hpp"

namespace bench {
namespace {

Loop compile(const std::string& source) {
    return repeat([command = "'" COMPILER "' -std=c++20 -O3 -DNDEBUG -fPIC -fvisibility=hidden "
                             "-DVERSION='\"1.0.0\"' -I'" SOURCE_ROOT
                             "/include' -o /dev/null -c '" SOURCE_ROOT "/" +
                             source + "'"] {
        check(std::system(command.c_str()) == 0); // NOLINT(concurrency-mt-unsafe)
    });
}

} // namespace

Row plugin_build() {
#ifdef POCO_PLUGIN
    const Loop poco = compile("bench/peers/poco_tally.cpp");
#else
    const Loop poco;
#endif
    return {"plugin_build", compile("tests/package/contract/tally.cpp"), {{"POCO", poco}}, 1};
}

} // namespace bench
