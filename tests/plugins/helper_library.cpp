#include "helper_library.hpp"

tenon::Function<int()> make_in_helper() {
    return [] { return 7; };
}
