// Classes for two interfaces, in named manifests, with a singleton and every hook of a plugin.
#include "shapes.hpp"

#include "journal.h"

namespace {

struct Polygon : geo::Shape {
    ~Polygon() override { journal(("destroy " + std::to_string(sides)).c_str()); }
    int corners() const override { return sides; }
    int sides = 3;
};

struct Circle : geo::Shape {
    int corners() const override { return 0; }
};

struct Plotter : geo::Pen {
    Plotter() { journal("construct plotter"); }
    ~Plotter() override { journal("destroy plotter"); }
    int width() const override { return size; }
    int size = 1;
};

tenon::Ref<geo::Shape> specimen;
tenon::Thread idler;

void init() {
    journal("init");
    specimen = tenon::Runtime::current().create<geo::Shape>("geo::Circle");
    idler = tenon::Thread([] { tenon::Thread::wait_for_stop(std::chrono::hours(1)); });
}

void stop() {
    journal("stop");
    idler.join();
    specimen = nullptr;
}

} // namespace

TENON_PLUGIN("shapes", "1.0");
TENON_PLUGIN_INIT(init);
TENON_PLUGIN_STOP(stop);
TENON_PLUGIN_SHUTDOWN([] { journal("shutdown"); });
TENON_EXPORT(tenon::type<Polygon>("geo::Polygon")
                 .implements<geo::Shape>()
                 .property<&Polygon::sides>("sides")
                 .in_manifest("angular"));
TENON_EXPORT(tenon::type<Circle>("geo::Circle").implements<geo::Shape>().in_manifest("round"));
TENON_EXPORT(tenon::type<Plotter>("geo::Plotter")
                 .implements<geo::Pen>()
                 .property<&Plotter::size>("size")
                 .singleton()
                 .reloadable());
