// An ordinary library that only a plugin links.
#include <tenon/tenon.hpp>

tenon::Function<int()> make_in_helper();

tenon::Function<int()> make_in_helper() {
    return [] { return 7; };
}
