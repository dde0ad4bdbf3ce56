#include "type/class.hpp"

#include <tenon/listing.h>

#include "base/align.hpp"

namespace tenon::core {
namespace {

const Layout& make_empty_layout(const std::string& name) {
    const auto definition = std::make_shared<Definition>();
    definition->name = definition->label = name;
    auto layout = SharedPtr<Layout>::make(nullptr, definition);
    layout->ancestry = std::make_shared<Ancestry>();
    layout->storage.extend(*definition);
    return *layout.detach();
}

} // namespace

Class::Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type& of_type,
             Deleter deletes)
    : Arena(Kind::Instances, definition->name, owner, owner.runtime(), deletes), type(of_type),
      dispatch_type(definition->dispatch_type), is_proxy(definition->is_proxy),
      definition_(std::move(definition)) {
    can_be_home = dispatch_type == 0;
}

Class::~Class() {
    if (Layout* const built = peek()) built->release();
}

void Class::set_first_layout(Layout& built) noexcept {
    pool.fit(built.storage.size, built.storage.alignment, built.definition().reloadable);
    ancestry_ = built.ancestry;
    for (std::size_t level = 0; level < ancestry_->types.size(); ++level)
        types[level % TN_CAST_CACHE_SIZE] = ancestry_->types[level];
    take_layout(built);
}

SharedPtr<Layout> Class::replace_layout(Layout& next) noexcept {
    next.owner().take_over(*this);
    definition_ = next.shared_definition();
    auto old = SharedPtr<Layout>::adopt(peek());
    take_layout(next);
    return old;
}

void Class::take_layout(Layout& next) noexcept {
    const Storage& storage = next.storage;
    const bool is_concrete =
        (next.traits & (TN_TRAIT_INSTANTIABLE | TN_TRAIT_ABSTRACT)) == TN_TRAIT_INSTANTIABLE;
    const bool is_simple = is_concrete && !is_proxy && next.sole_level && !next.hooks.post_init &&
                           !next.hooks.start_or_stop && !next.definition().is_singleton &&
                           !next.definition().retire &&
                           pool.has_room_for(storage.size, storage.alignment);
    if (is_simple) {
        simple.construct = next.sole_level->definition->construct;
        simple.destroy = next.sole_level->definition->destroy;
        simple.prefix = storage.prefix;
        simple.size = align_up(storage.size, 8);
        simple.offset = next.sole_level->offset;
    }
    methods = next.members.shortcuts().methods;
    getters = next.members.shortcuts().getters;
    signals = next.members.shortcuts().signals;
    has_class_handlers = next.members.has_class_handlers();
    static constinit std::atomic<std::uint64_t> latest_revision = 0;
    revision.store(++latest_revision, std::memory_order_release);
    next.retain();
    layout_.store(&next, std::memory_order_release);
    simple.applies.store(is_simple, std::memory_order_release);
}

const Layout& layout_or_empty(const Entry& entry) {
    const Arena& arena = Arena::of(entry.frame().gate);
    if (TN_LIKELY(arena.kind == Arena::Kind::Instances)) return layout_of(entry);
    if (arena.kind == Arena::Kind::Boxes) {
        static const Layout& of_boxes = make_empty_layout(arena.name);
        return of_boxes;
    }
    static const Layout& of_functions = make_empty_layout(arena.name);
    return of_functions;
}

std::vector<Class*> classes_of(const Owner& owner) {
    std::vector<Class*> classes;
    const Lock lock(owners_mutex);
    for (const auto& [gate, arena] : owner.arenas())
        if (Class* const each = Class::find(gate)) classes.push_back(each);
    return classes;
}

} // namespace tenon::core

const tn_type* tn_object_type(const tn_object* object) noexcept {
    const auto* const of = object ? tenon::core::Class::find(object->gate) : nullptr;
    return of ? &of->type : nullptr;
}

uint64_t tn_object_revision(const tn_object* object) noexcept {
    const auto* const of = object ? tenon::core::Class::find(object->gate) : nullptr;
    return of ? of->revision.load(std::memory_order_acquire) : 0;
}
