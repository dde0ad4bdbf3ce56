// Objects that change the tree on their host's behalf.
#include <cstdlib>

#include <tenon/tenon.hpp>

namespace {

using tenon::Ref;
using tenon::Runtime;

struct Branch {
    Ref<> grow(const std::string& name, const std::string& type) const {
        Ref<> child = Runtime::current().create(type);
        tenon::self().add_child(name, child);
        return child;
    }
    std::string graft(const Ref<>& parent, const std::string& name, const Ref<>& child) const {
        return parent.add_child(name, child);
    }
    void cut(const Ref<>& child) const { child.unparent(); }
    void prune(const Ref<>& parent, const std::string& name) const { parent.remove(name); }
    void label(const Ref<>& object) const { object.add_property("label", 1); }
    Ref<> root() const { return Runtime::current().root(); }
    Ref<> search(const std::string& path) const { return Runtime::current().resolve(path); }
    Ref<> find(const std::string& path) const { return tenon::self().resolve(path); }
    tenon::Value read(const std::string& name) const { return tenon::self().get(name); }
    void write(const std::string& name, int value) const { tenon::self().set(name, value); }
    std::string children() const {
        std::string names;
        for (const tenon::MemberInfo& each : tenon::self().members())
            if (each.kind == TN_MEMBER_CHILD) names += each.name;
        return names;
    }
    void on_unparent() {
        ++cuts;
        tenon::self().unparent();
    }

    int cuts = 0;
};

struct Stump {
    int rings = 0;
};

struct Seedling {
    void sprout() const {
        tenon::self().add_child("leaf", Runtime::current().create("grove.Branch"));
    }

    int rings = 0;
};

struct Volunteer {
    void publish() const { Runtime::current().root().add_child("volunteer", tenon::self()); }

    int rings = 0;
};

struct Tenant {
    void move_in() const { Runtime::current().root().add_child("tenant", tenon::self()); }
    void move_out() const { Runtime::current().resolve("tenant").unparent(); }

    int rings = 0;
};

void publish_if_asked() {
    // NOLINTNEXTLINE(*-mt-unsafe)
    if (std::getenv("GROVE_PUBLISHES"))
        Runtime::current().root().add_child("early", Runtime::current().create("tenon.Object"));
}

} // namespace

TENON_PLUGIN("grove", "1.0");
TENON_PLUGIN_INIT(publish_if_asked);
TENON_EXPORT(tenon::type<Branch>("grove.Branch")
                 .method<&Branch::grow>("grow")
                 .method<&Branch::graft>("graft")
                 .method<&Branch::cut>("cut")
                 .method<&Branch::prune>("prune")
                 .method<&Branch::label>("label")
                 .method<&Branch::root>("root")
                 .method<&Branch::search>("search")
                 .method<&Branch::find>("find")
                 .method<&Branch::read>("read")
                 .method<&Branch::write>("write")
                 .method<&Branch::children>("children")
                 .property<&Branch::cuts>("cuts")
                 .on_unparent<&Branch::on_unparent>()
                 .reloadable());
TENON_EXPORT(tenon::type<Stump>("grove.Stump").property<&Stump::rings>("rings"));
TENON_EXPORT(
    tenon::type<Seedling>("grove.Seedling").on_post_init<&Seedling::sprout>().reloadable());
TENON_EXPORT(
    tenon::type<Volunteer>("grove.Volunteer").on_post_init<&Volunteer::publish>().reloadable());
TENON_EXPORT(tenon::type<Tenant>("grove.Tenant")
                 .on_start<&Tenant::move_in>()
                 .on_stop<&Tenant::move_out>()
                 .reloadable());
