#include "lifetime/module.hpp"

#include "base/platform/linker.hpp"
#include "gate/fibres.hpp"

namespace tenon::core {

constinit Mutex modules_mutex;

Owner& owner_of_code(tn_module* module, tn_fn code) {
    if (Module::is_of_host(module)) {
        // Code without a module counts as the host's, but may lie in an ordinary library that a
        // plugin depends on. Keep that library mapped, or unloading the plugin would unmap the
        // code.
        linker::keep_mapped(reinterpret_cast<const void*>(code));
        return Owner::hosts();
    }
    Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->is_closed()) return *owner;
    // A plugin's static initialisers run before its module has an owner. The loader runs them in a
    // frame without an object, whose gate is the new owner's.
    const tn_frame* const frame = innermost_frame();
    if (!owner && frame && !frame->object) return Owner::of(Arena::of(frame->gate));
    fail(TN_WRONG_STATE, "the plugin that holds this code is not loaded");
}

} // namespace tenon::core
