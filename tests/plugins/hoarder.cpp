// Keeps another plugin's object in a static, until the process exits.
#include <tenon/tenon.hpp>

namespace {

tenon::Ref<> hoard;

struct Hoarder {
    Hoarder() { hoard = tenon::Runtime::current().create("test.Thing"); }
};

} // namespace

TENON_PLUGIN("hoarder", "1");
TENON_EXPORT(tenon::type<Hoarder>("test.Hoarder"));
