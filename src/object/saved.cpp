#include "object/saved.hpp"

#include <tenon/saved.h>

#include "base/descriptor.hpp"

namespace tenon::core {
namespace {

void run_carry_hooks(const Entry& entry, const char* verb, CarryHook Definition::* hook,
                     const Layout& layout, void* state, tn_saved& saved) {
    for (const Level& level : layout.storage.levels) {
        if (level.definition->*hook) (level.definition->*hook)(level.data(state), &saved);
        explain([&] { return fmt::format("cannot {} a {}", verb, layout.name()); },
                [&] { entry.check(); });
    }
}

} // namespace

void run_save_hooks(const Entry& entry, const Layout& layout, void* state, tn_saved& saved) {
    run_carry_hooks(entry, "save", &Definition::save, layout, state, saved);
}

void run_restore_hooks(const Entry& entry, const Layout& layout, void* state, tn_saved& saved) {
    run_carry_hooks(entry, "restore", &Definition::restore, layout, state, saved);
}

} // namespace tenon::core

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
