// Leaves a logger, whose code is the plugin's, in spdlog's registry.
#include <spdlog/sinks/null_sink.h>
#include <spdlog/spdlog.h>

#include <tenon/tenon.hpp>

namespace {

struct User {
    int use() {
        if (!spdlog::get("user")) spdlog::create<spdlog::sinks::null_sink_mt>("user");
        spdlog::get("user")->info("used");
        return ++uses;
    }

    int uses = 0;
};

} // namespace

TENON_PLUGIN("spdlog", "1");
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
