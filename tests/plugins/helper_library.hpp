// An ordinary library that only a plugin links.
#pragma once

#include <tenon/tenon.hpp>

tenon::Function<int()> make_in_helper();
