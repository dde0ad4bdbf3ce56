#include "adder.hpp"
#include "faces.hpp"

namespace bench {
namespace {

struct Level {};
struct Multi : Face1, Face2, Face3, Face4, Face5, Face6, Face7, Face8 {};

} // namespace

TENON_EXPORT(tenon::type<Level>("Level1"));
TENON_EXPORT(tenon::type<Level>("Level2").extends("Level1"));
TENON_EXPORT(tenon::type<Level>("Level3").extends("Level2"));
TENON_EXPORT(tenon::type<Level>("Level4").extends("Level3"));
TENON_EXPORT(tenon::type<Level>("Level5").extends("Level4"));
TENON_EXPORT(tenon::type<Level>("Level6").extends("Level5"));
TENON_EXPORT(tenon::type<Level>("Level7").extends("Level6"));
TENON_EXPORT(tenon::type<Level>("Level8").extends("Level7"));
TENON_EXPORT(tenon::type<Multi>("Multi")
                 .implements<Face1>()
                 .implements<Face2>()
                 .implements<Face3>()
                 .implements<Face4>()
                 .implements<Face5>()
                 .implements<Face6>()
                 .implements<Face7>()
                 .implements<Face8>());
TENON_EXPORT(tenon::type<Small>("Small")
                 .implements<Adder>()
                 .property<&Small::value>("value")
                 .method<&Small::set>("set")
                 .signal<Fired>());

} // namespace bench

TENON_PLUGIN("hierarchy", "1");
