// Two plugins that share an enum, which gains an enumerator in version 2.
#include <tenon/tenon.hpp>

namespace {

#if VERSION == 1
enum class Colour : std::uint8_t { Red, Green };
#else
enum class Colour : std::uint8_t { Red, Amber, Green };
#endif

struct Light {
    void show(Colour next) { colour = next; }

    Colour colour = Colour::Red;
};

} // namespace

TENON_PLUGIN(WHICH, VERSION == 1 ? "1" : "2");
TENON_EXPORT(TENON_TYPE(Light, WHICH ".Light", show));
