#include "object/instances/saved.hpp"

#include "base/descriptor.hpp"

using namespace tenon::core;

tn_status tn_saved_put(tn_saved* saved, const char* name, tn_value value,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        auto& values = require(saved, "the saved state").values;
        if (!values.try_emplace(require_name(name, "the name"), OwnedValue::copy(value)).second)
            fail(TN_ALREADY_EXISTS, "{} has been saved already", name);
    });
}

bool tn_saved_take(tn_saved* saved, const char* name, tn_value* value) noexcept {
    if (!saved || !name) return false;
    const auto found = saved->values.find(std::string_view(name));
    if (found == saved->values.end()) return false;
    if (value) *value = found->second.detach();
    saved->values.erase(found);
    return true;
}
