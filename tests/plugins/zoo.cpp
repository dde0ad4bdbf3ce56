// A small hierarchy, whose shape depends on VERSION.
#include "zoo.hpp"

#include <array>

namespace test {
namespace {

struct Animal : Speaker {
    std::string speak() const override { return name + " v" + std::to_string(VERSION); }
    int legs() const override { return 4; }
    void hear(int) { ++heard; }

    std::array<char, std::size_t{VERSION} * 100> padding{};
    std::string name;
    int heard = 0;

    TENON_STATE(TENON_FRESH(padding));
};

struct Dog : Animal {
    std::string speak() const override { return Animal::speak() + " woof"; }
    void raise_puppy() {
        tenon::self().add_child("puppy", tenon::Runtime::current().create("zoo.Animal"));
    }

    int tricks = 0;
};

struct Fixed {};

struct Tamed {
    int treats = 0;
};

struct Meddler : Speaker {
    std::string speak() const override { return {}; }
    int legs() const override { return 0; }
    void extend(const std::string& type) const {
        tenon::Runtime::current().type(type).add_interface<Speaker, Meddler>();
    }
};

constexpr auto animal =
    tenon::type<Animal>("zoo.Animal")
        .implements<Speaker>()
        .property<&Animal::name>("name")
        .property<&Animal::heard>("heard")
        .range(1, VERSION == 4 ? 5 : 9)
        .method<&Animal::hear>(VERSION == 4 ? "listen" : "hear")
        .link("friend", VERSION == 4 ? "zoo.Dog" : "")
        .property<&Animal::legs>(VERSION == 4 ? "leg_count" : "feet")
        .signal<tenon::Signal<"barked", void(std::conditional_t<VERSION == 4, double, int>)>>()
        .reloadable();

} // namespace

TENON_EXPORT(animal);
TENON_EXPORT(tenon::type<Dog>("zoo.Dog")
                 .extends(animal)
                 .property<&Dog::tricks>("tricks")
                 .default_value(VERSION)
                 .on_post_init<&Dog::raise_puppy>()
                 .reloadable());
TENON_EXPORT(
    tenon::type<Fixed>("zoo.Drifter").extends(VERSION == 3 ? "zoo.Animal" : TN_TYPE_OBJECT));
TENON_EXPORT(tenon::type<Tamed>("zoo.Tamed")
                 .extends("test.HostBase")
                 .property<&Tamed::treats>(VERSION == 3 ? "rewards" : "treats")
                 .reloadable());
TENON_EXPORT(tenon::type<Fixed>("zoo.Mutual").extends("farm.Barn"));
TENON_EXPORT(tenon::type<Meddler>("zoo.Meddler").method<&Meddler::extend>("extend"));

} // namespace test

TENON_PLUGIN("zoo", TN_DETAIL_QUOTE(VERSION));
