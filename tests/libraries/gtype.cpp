#include <glib-object.h>

#include <tenon/tenon.hpp>

namespace {

GType widget_type() {
    static const GType type =
        g_type_register_static_simple(G_TYPE_OBJECT, "Widget", sizeof(GObjectClass), nullptr,
                                      sizeof(GObject), nullptr, G_TYPE_FLAG_NONE);
    return type;
}

struct User {
    int use() {
        g_object_unref(g_object_new(widget_type(), nullptr));
        return ++uses;
    }

    int uses = 0;
};

} // namespace

TENON_PLUGIN("gtype", "1");
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
