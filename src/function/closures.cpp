#include "function/closures.hpp"

namespace tenon::core {

void Closures::add(Closure& function) {
    const Lock lock(mutex_);
    function.position = functions_.insert(functions_.end(), &function);
}

// A revoked function is not erased here, because revoke() has already taken it out of the list.
void Closures::remove(Closure& function) noexcept {
    const Lock lock(mutex_);
    if (!function.revoked) functions_.erase(function.position);
}

void Closures::revoke(const Object& object, const void* state) noexcept {
    Closures* const closures = find_attachment<Closures>(object);
    if (!closures) return;
    const Lock lock(closures->mutex_);
    closures->functions_.remove_if(
        [&](Closure* each) { return each->revoked = each->home.state == state; });
}

} // namespace tenon::core
