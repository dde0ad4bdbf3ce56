// Declares an interface in C++, whose default handler calls the implementer.
#include <tenon/tenon.hpp>

namespace {

using Weighed = tenon::Signal<"weighed", int()>;

struct Bolt {
    virtual ~Bolt() = default;
    virtual int weight() const = 0;

    int gross_weight() const { return weight() + VERSION; }
};
TENON_INTERFACE(Bolt, "door.Bolt/1", weight);

} // namespace

TENON_PLUGIN("bolt", "1");
TENON_EXPORT(
    tenon::interface_type<Bolt>().signal<Weighed>().last_handler<Weighed, &Bolt::gross_weight>());
