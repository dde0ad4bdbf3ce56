// The values that one object's save and restore hooks pass between them.
#pragma once

#include <map>
#include <string>

#include <tenon/saved.h>

#include "object/values/value.hpp"

struct tn_saved {
    std::map<std::string, tenon::core::OwnedValue, std::less<>> values;
};
