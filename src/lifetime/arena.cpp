#include "lifetime/arena.hpp"

namespace tenon::core {

void Arena::free_uncached(Object& object) noexcept {
    pool.give_back_uncached(object);
    code_->note_change(pool);
}

Object& live_instance(tn_object* handle) {
    Object& object = Object::from(handle);
    const Arena& arena = Arena::of(object);
    if (arena.kind != Arena::Kind::Instances)
        fail(TN_WRONG_TYPE, "a {} has no properties, signals or place in the tree", arena.name);
    if (!object.is_live())
        fail(TN_WRONG_STATE, "the {} is being {}", arena.name,
             object.phase == Object::Phase::Building ? "constructed" : "destroyed");
    return object;
}

} // namespace tenon::core

const char* tn_object_type_name(const tn_object* object) noexcept {
    return object ? tenon::core::Arena::of(*object).name.c_str() : "";
}
