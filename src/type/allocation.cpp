#include "type/allocation.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/align.hpp"

namespace tenon::core {

Object& allocate_object(Class& of) {
    Object& object = of.take_header();
    object.state = nullptr;
    try {
        object.state = allocate_state(object, of.layout().storage);
    } catch (...) {
        object.set_phase(Object::Phase::Dead);
        of.free_header(object);
        throw;
    }
    return object;
}

void* allocate_state(Object& object, const Storage& storage) {
    const Class& of = Class::of(object);
    void* block = of.pool.room_of(object).data();
    const bool is_vacant = object.state != static_cast<char*>(block) + of.layout().storage.prefix;
    if (is_vacant && of.pool.has_room_for(storage.size, storage.alignment)) {
        TENON_UNPOISON(block, align_up(storage.size, 8));
    } else {
        // Allocate one spare byte. A state of size zero would otherwise point just past the block,
        // and could have the same address as another state.
        const std::size_t alignment = std::max(storage.alignment, alignof(std::max_align_t));
        if (posix_memalign(&block, alignment, storage.size + 1) != 0) throw std::bad_alloc();
    }
    return static_cast<char*>(std::memset(block, 0, storage.size)) + storage.prefix;
}

void free_state(Object& object, void* state, const Storage& storage) noexcept {
    void* const block = static_cast<char*>(state) - storage.prefix;
    if (block == Class::of(object).pool.room_of(object).data())
        TENON_POISON(block, align_up(storage.size, 8));
    else
        std::free(block);
}

} // namespace tenon::core
