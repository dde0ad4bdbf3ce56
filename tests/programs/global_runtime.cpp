// Globals that are made before a plugin's statics, and so destroyed after them in an ordinary
// program. The plugin aborts if one of its objects outlives its statics.
#include <tenon/tenon.hpp>

namespace {

tenon::Ref<> outlives_the_runtime;
const tenon::Runtime runtime;
tenon::Plugin plugin;
tenon::Ref<> dies_before_the_runtime;

struct Late {};

} // namespace

// Queued after the runtime was made.
TENON_EXPORT(tenon::type<Late>("test.Late"));

int main() { // NOLINT(*-exception-escape)
    const tenon::Ref<> late = runtime.create("test.Late");
    plugin = runtime.load(PLUGIN_DIRECTORY "/libwith_statics.so");
    outlives_the_runtime = runtime.create("test.Thing");
    dies_before_the_runtime = runtime.create("test.Thing");
    return late && dies_before_the_runtime.get<int>("number") == 2 ? 0 : 1;
}
