#include "object/types/class.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/align.hpp"
#include "base/limits.hpp"
#include "object/instances/extras.hpp"
#include "object/instances/state.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

// Stands for a method of any signature: a caller ignores the result of one that raises.
tn_value revoked_method() noexcept {
    tn_raise(
        tn_error_new(TN_WRONG_STATE, "only a reload that failed gave the object this interface"));
    return tn_value_none();
}

// Building a class builds its bases first, so a chain of them must not be followed for ever.
class BuildDepth {
public:
    BuildDepth() {
        if (depth > limits::depth) fail(TN_LIMIT, "a type has {} ancestors at most", limits::depth);
        ++depth;
    }
    BuildDepth(const BuildDepth&) = delete;
    BuildDepth& operator=(const BuildDepth&) = delete;
    ~BuildDepth() { --depth; }

    static inline constinit thread_local std::size_t depth = 0;
};

} // namespace

Class::Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type& of_type)
    : tn_gate{}, name(definition->name), type(&of_type), runtime(owner.runtime()),
      dispatch_type(definition->dispatch_type), owner_(&owner), definition_(std::move(definition)) {
}

Class::Class(Owner& owner, Layout& built_in)
    : tn_gate{}, name(built_in.name()), type(nullptr), runtime(owner.runtime()), owner_(&owner) {
    start_with(built_in);
}

Class::~Class() {
    if (Layout* const built = peek()) built->release();
}

Layout& Class::build_once() {
    const Turn turn(building_);
    if (!turn)
        fail(TN_WRONG_STATE,
             "{} is needed to build itself: its parents, prerequisites or class "
             "initialisers form a cycle",
             name);
    if (peek()) return layout();
    constexpr std::size_t deepest_explained = 8;
    const BuildDepth nested;
    const auto build = [&] { return Layout::build(*this); };
    const SharedPtr<Layout> built =
        BuildDepth::depth > deepest_explained
            ? build()
            : explain([&] { return "cannot build the class of " + definition_->label; }, build);
    runtime->note_built(*type, *built);
    start_with(*built);
    return *built;
}

void Class::start_with(Layout& built) noexcept {
    pool.fit(built.storage.size, built.storage.alignment);
    ancestry_ = built.ancestry;
    for (std::size_t level = 0; level < ancestry_->types.size(); ++level)
        types[level % TN_CAST_CACHE_SIZE] = ancestry_->types[level];
    take_layout(built);
}

void Class::take_layout(Layout& next) noexcept {
    const Storage& storage = next.storage;
    const bool is_concrete = !type || (next.traits & (TN_TRAIT_INSTANTIABLE | TN_TRAIT_ABSTRACT)) ==
                                          TN_TRAIT_INSTANTIABLE;
    const bool applies = is_concrete && next.sole_level && !next.life.post_init &&
                         !next.life.start_or_stop && !next.definition().is_singleton &&
                         !next.definition().retire &&
                         pool.has_room_for(storage.size, storage.alignment);
    if (applies) {
        recipe.construct = next.sole_level->definition->construct;
        recipe.destroy = next.sole_level->definition->destroy;
        recipe.prefix = storage.prefix;
        recipe.size = align_up(storage.size, 8);
        recipe.offset = static_cast<std::ptrdiff_t>(storage.prefix) + next.sole_level->offset;
    }
    methods = next.members.shortcuts().methods;
    getters = next.members.shortcuts().getters;
    signals = next.members.shortcuts().signals;
    has_class_handlers = std::ranges::any_of(
        next.members.signals(), [](const auto& each) { return each.first || each.last; });
    next.retain();
    layout_.store(&next, std::memory_order_release);
    recipe.applies.store(applies, std::memory_order_release);
}

const tn_slot* Class::find_binding(const tn_view& view, std::size_t level) const noexcept {
    const Binding* const found = binding_index_.find(view.hash + level, [&](const Binding& other) {
        return other.view == &view && other.level == level && !other.is_revoked;
    });
    return found ? found->slots.data() : nullptr;
}

const tn_slot* Class::bind(const tn_view& view, std::size_t level) {
    if (const tn_slot* known = find_binding(view, level)) return known;
    std::vector<tn_slot> matched = view.match(layout(), level);
    matched.reserve(1); // An interface without methods needs an address too.
    const std::lock_guard lock(bindings_mutex_);
    if (const tn_slot* known = find_binding(view, level)) return known;
    const Binding& added = bindings_.emplace_back(view, level, std::move(matched), is_on_trial_);
    binding_index_.insert(added);
    if (!is_on_trial_) cache(added);
    return added.slots.data();
}

void Class::cache(const Binding& binding) noexcept {
    const tn_view& view = *binding.view;
    if (binding.level != layout().level() || views[view.index]) return;
    slots[view.index] = binding.slots.data();
    __atomic_store_n(&views[view.index], &view, __ATOMIC_RELEASE);
}

std::vector<Class::Rebinding> Class::match_bindings(const Layout& next) {
    const std::lock_guard lock(bindings_mutex_);
    std::vector<Rebinding> rebindings;
    rebindings.reserve(bindings_.size());
    for (Binding& binding : bindings_)
        if (!binding.is_revoked)
            rebindings.push_back({binding.slots.data(), binding.view->match(next, binding.level)});
    return rebindings;
}

SharedPtr<Layout> Class::redefine(Layout& next, std::vector<Rebinding>& rebindings) noexcept {
    for (Rebinding& each : rebindings)
        std::swap_ranges(each.slots.begin(), each.slots.end(), each.target);
    next.owner().take_over(*this, *owner_);
    owner_ = &next.owner();
    definition_ = next.shared_definition();
    auto old = SharedPtr<Layout>::adopt(peek());
    take_layout(next);
    is_on_trial_ = true;
    return old;
}

void Class::end_trial() noexcept {
    const std::lock_guard lock(bindings_mutex_);
    is_on_trial_ = false;
    for (Binding& binding : bindings_) {
        if (!std::exchange(binding.is_on_trial, false)) continue;
        binding.is_revoked = TN_OK != guard(nullptr, [&] {
                                 binding.view->match(layout(), binding.level, binding.slots.data());
                             });
        if (binding.is_revoked)
            std::ranges::fill(binding.slots, tn_slot{reinterpret_cast<tn_fn>(revoked_method), 0});
        else
            cache(binding);
    }
}

Object& Class::allocate() {
    Object& object = take_header();
    object.state = nullptr;
    try {
        object.state = allocate_state(object, layout().storage);
    } catch (...) {
        object.set_phase(Object::Phase::Dead);
        free_header(object);
        throw;
    }
    return object;
}

void* Class::allocate_state(Object& object, const Storage& storage) const {
    void* block = object.inline_state();
    const bool is_vacant = object.state != static_cast<char*>(block) + layout().storage.prefix;
    if (is_vacant && pool.has_room_for(storage.size, storage.alignment)) {
        TENON_UNPOISON(block, align_up(storage.size, 8));
    } else {
        // The last byte keeps the address of an empty state inside its block.
        const std::size_t alignment = std::max(storage.alignment, alignof(std::max_align_t));
        if (posix_memalign(&block, alignment, storage.size + 1) != 0) throw std::bad_alloc();
    }
    return static_cast<char*>(std::memset(block, 0, storage.size)) + storage.prefix;
}

void Class::free_state(Object& object, void* state, const Storage& storage) noexcept {
    void* const block = static_cast<char*>(state) - storage.prefix;
    if (block == object.inline_state())
        TENON_POISON(block, align_up(storage.size, 8));
    else
        std::free(block);
}

void Class::destroy_in_full(const Entry& entry, Object& object) noexcept {
    const Object::Phase phase = object.phase.load(std::memory_order_relaxed);
    object.set_phase(Object::Phase::Dead);
    if (phase == Object::Phase::Dead) return release_header(object);
    if (phase == Object::Phase::Live) {
        if (Extras* const extras = object.find_extras()) extras->dismantle(entry);
        destroy_state(entry, layout(), object.state);
    }
    finish_destroying(object);
}

// Functions and work that the object's code has made may keep the header for longer.
void Class::finish_destroying(Object& object) noexcept {
    if (Extras* const extras = object.find_extras()) extras->closures.revoke(object.state);
    if (!layout().definition().retire) free_state(object, object.state, layout().storage);
    if (!object.release_if_shared()) release_header(object);
}

void Class::free_stray(Object& object) noexcept {
    pool.give_back_stray(object);
    light_barrier();
    if (owner_->is_withdrawn()) owner_->settle(pool);
}

void Class::release_header(Object& object) noexcept {
    const auto extras = SharedPtr<Extras>::adopt(object.find_extras());
    const StateHook retire = layout().definition().retire;
    if (!retire) return free_header(object);
    object.references = 0;
    retire(object.state);
}

} // namespace tenon::core
