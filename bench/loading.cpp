// Loading and unloading plugins.
#include <memory>

#include "peers/poco.hpp"
#include "plugins/adder.hpp"
#include "rows.hpp"

namespace bench {

Row load_cycle() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    const auto cycle = [runtime] {
        const tenon::Plugin plugin = runtime->load(ONE_TYPE);
        keep(runtime->create<Adder>("Small").handle());
        check(plugin.unload().unmapped());
    };
    return {"load_cycle", 3.0, repeat(cycle), {poco::load_cycle()}};
}

} // namespace bench
