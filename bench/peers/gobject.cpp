// GObject at its best: callers hold their GTypes and GValues, and properties do not notify.
#include "reflection.hpp"

#ifdef HAVE_GOBJECT

#include <array>

#include <glib-object.h>

namespace bench {
namespace {

struct GSmall {
    GObject parent;
    int value;
};

GType add_gtype(GType parent, const std::string& name, GClassInitFunc init = nullptr) {
    return g_type_register_static_simple(parent, name.c_str(), sizeof(GObjectClass), init,
                                         sizeof(GSmall), nullptr, {});
}

GObject* make_instance(GType type) { return static_cast<GObject*>(g_object_new(type, nullptr)); }

void init_small_class(void* klass, void*) {
    auto* const object_class = static_cast<GObjectClass*>(klass);
    object_class->get_property = [](GObject* object, guint, GValue* value, GParamSpec*) {
        g_value_set_int(value, reinterpret_cast<GSmall*>(object)->value);
    };
    const auto flags = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
    static GParamSpec* specs[] = {
        nullptr, g_param_spec_int("value", nullptr, nullptr, G_MININT, G_MAXINT, 0, flags)};
    g_object_class_install_properties(object_class, 2, specs);
    // Without a marshaller, GLib picks the one that it has for this signature.
    g_signal_new("fired", G_TYPE_FROM_CLASS(klass), G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                 G_TYPE_NONE, 1, G_TYPE_INT);
}

void store_fired(GObject*, int value, void* sink) { *static_cast<int*>(sink) = value; }

} // namespace

ReflectionPeer make_gobject() {
    std::array<GType, 9> levels{G_TYPE_OBJECT};
    const GType multi_type = add_gtype(G_TYPE_OBJECT, "BenchMulti");
    GType eighth = 0;
    for (std::size_t i = 1; i <= 8; ++i) {
        levels[i] = add_gtype(levels[i - 1], "BenchLevel" + std::to_string(i));
        eighth = g_type_register_static_simple(G_TYPE_INTERFACE,
                                               ("BenchFace" + std::to_string(i)).c_str(),
                                               sizeof(GTypeInterface), nullptr, 0, nullptr, {});
        const GInterfaceInfo info{};
        g_type_add_interface_static(multi_type, eighth, &info);
    }
    GObject* const leaf = make_instance(levels[8]);
    GObject* const multi = make_instance(multi_type);
    GObject* const small = make_instance(add_gtype(G_TYPE_OBJECT, "BenchSmall", init_small_class));
    reinterpret_cast<GSmall*>(small)->value = 42;

    const auto cast_class = [leaf, fourth = levels[4]] {
        return G_TYPE_CHECK_INSTANCE_TYPE(hide(leaf), hide(fourth));
    };
    const auto cast_interface = [multi, eighth] {
        return G_TYPE_INSTANCE_GET_INTERFACE(hide(multi), hide(eighth), GTypeInterface);
    };
    static GValue value{};
    g_value_init(&value, G_TYPE_INT);
    const auto get = [small] {
        g_object_get_property(small, hide(+"value"), &value);
        return g_value_get_int(&value);
    };
    static int sink = 0;
    g_signal_connect(small, "fired", G_CALLBACK(store_fired), &sink);
    const auto fire = [small, id = g_signal_lookup("fired", G_OBJECT_TYPE(small))] {
        g_signal_emit(hide(small), id, 0, 7);
    };
    fire();
    check(cast_class() && cast_interface() && get() == 42 && sink == 7);
    return {.name = "GObject",
            .cast_class = repeat([=] { keep(cast_class()); }),
            .cast_interface = repeat([=] { keep(cast_interface()); }),
            .property_name = repeat([=] { keep(get()); }),
            .emit_signal = repeat(fire)};
}

} // namespace bench

#else

bench::ReflectionPeer bench::make_gobject() { return {"GObject"}; }

#endif
