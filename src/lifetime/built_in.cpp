#include "lifetime/built_in.hpp"

#include "lifetime/last_reference.hpp"

namespace tenon::core {

void delete_built_in(Object& object) noexcept {
    release_last_reference(object, [&](const Entry& entry) {
        object.set_phase(Object::Phase::Dead);
        static_cast<BuiltInState*>(object.state)->destroy(entry);
        tn_weak_release(SideTable::find(object));
        free_built_in(Arena::of(object), object);
    });
}

} // namespace tenon::core
