#include "object/class.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace tenon::core {

Class::Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type* of_type)
    : tn_gate{}, pool(definition->state_size, definition->state_alignment), name(definition->name),
      type(of_type), runtime(owner.runtime()), owner_(&owner), definition_(std::move(definition)) {}

const tn_slot* Class::bind(const tn_view& view) {
    std::vector<tn_slot> slots = view.match(*definition_);
    slots.reserve(1); // An interface without methods needs an address too.
    const std::lock_guard lock(bindings_mutex_);
    if (const tn_slot* known = find_binding(view)) return known;
    const Binding& added = bindings_.emplace_back(Binding{view.hash, &view, std::move(slots)});
    binding_index_.insert(added);
    return added.slots.data();
}

std::vector<Class::Rebinding> Class::match_bindings(const Definition& next) {
    const std::lock_guard lock(bindings_mutex_);
    std::vector<Rebinding> rebindings;
    rebindings.reserve(bindings_.size());
    for (Binding& binding : bindings_)
        rebindings.push_back({binding.slots.data(), binding.view->match(next)});
    return rebindings;
}

void Class::redefine(Owner& owner, std::shared_ptr<const Definition> next,
                     const std::vector<Rebinding>& rebindings) noexcept {
    for (const Rebinding& rebinding : rebindings)
        std::ranges::copy(rebinding.slots, rebinding.target);
    owner.take_over(*this, *owner_);
    owner_ = &owner;
    definition_ = std::move(next);
}

void* Class::allocate_apart(const Definition& definition) {
    const std::size_t alignment = std::max(definition.state_alignment, alignof(std::max_align_t));
    const std::size_t size = std::max<std::size_t>(definition.state_size, 1);
    void* state = nullptr;
    if (posix_memalign(&state, alignment, size) != 0) throw std::bad_alloc();
    return std::memset(state, 0, size);
}

} // namespace tenon::core
