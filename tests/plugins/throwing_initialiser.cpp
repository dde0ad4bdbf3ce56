#include <stdexcept>

#include <tenon/tenon.hpp>

const int never = []() -> int { throw std::runtime_error("too early"); }();

TENON_PLUGIN("throwing_initialiser", "1");
