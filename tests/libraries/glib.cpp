// Leaves GLib a static string, and a function that it calls during the next use.
#include <glib.h>

#include <tenon/tenon.hpp>

namespace {

struct User {
    int use() {
        g_main_context_iteration(nullptr, FALSE);
        g_idle_add([](gpointer) -> gboolean { return FALSE; }, nullptr);
        return uses += g_quark_from_static_string("user") == g_quark_from_string("user");
    }

    int uses = 0;
};

} // namespace

TENON_PLUGIN("glib", "1");
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
