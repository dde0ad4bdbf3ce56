#include "type/inheritance.hpp"

#include <algorithm>
#include <cstring>

#include "base/limits.hpp"

namespace tenon::core {
namespace {

std::shared_ptr<const Ancestry> ancestry_of(const tn_type& type, const Layout* parent) {
    const auto made = std::make_shared<Ancestry>();
    if (parent) made->types = parent->ancestry->types;
    made->types.push_back(&type);
    made->nodes.reserve(made->types.size());
    for (std::size_t level = made->types.size(); level-- > 0;) {
        const tn_type* const each = made->types[level];
        made->nodes.push_back({{each->quark}, each, level});
    }
    // If two ancestors have the same name, the index must find the more derived, which is inserted
    // first. Growing the index could reorder them, so it gets its full size beforehand.
    made->index.reserve(made->nodes.size());
    for (const Ancestry::Ancestor& node : made->nodes) made->index.insert(node);
    return made;
}

void check_derivable(const Layout& layout, const Layout& parent) {
    const auto refuse_if = [&](bool wrong, const char* reason) {
        if (wrong) fail(TN_WRONG_TYPE, "its parent {} {}", parent.name(), reason);
    };
    refuse_if(parent.definition().is_interface(), "is an interface; implement it instead");
    refuse_if(parent.definition().is_proxy && !layout.definition().is_proxy,
              "belongs to an isolated plugin, whose code is in another process");
    refuse_if(parent.traits & TN_TRAIT_FINAL, "is final");
    refuse_if(!(parent.traits & TN_TRAIT_DERIVABLE), "is not derivable");
    refuse_if(parent.parent && !(parent.traits & TN_TRAIT_DEEP_DERIVABLE),
              "descends from a fundamental that is not deep-derivable");
    refuse_if(layout.definition().embedded_parent && &parent.owner() != &layout.owner(),
              "is in another binary, so it cannot be a C++ base class; name it as a string");
    if (parent.level() == limits::depth)
        fail(TN_LIMIT, "a type has {} ancestors at most", limits::depth);
}

// Fails if the type has members that its root type's traits do not allow, such as a class struct
// without TN_TRAIT_CLASSED, or if its class struct is smaller than its parent's.
void check_contents(const Layout& layout) {
    const Definition& own = layout.definition();
    const auto is_hooked = [](const HookPair& hooks) { return hooks.init.call || hooks.fini.call; };
    const bool needs_class =
        own.class_size > 0 ||
        (!own.is_interface() && (is_hooked(own.base_hooks) || is_hooked(own.class_hooks)));
    if (needs_class && !(layout.traits & TN_TRAIT_CLASSED))
        fail(TN_INVALID_ARGUMENT,
             "it is not classed, so it can have no class struct or class hooks");
    const bool needs_objects = own.has_storage || own.construct || own.destroy ||
                               !own.implementations.empty() || !own.properties.empty() ||
                               (!own.signals.empty() && !own.is_interface());
    if (needs_objects && !(layout.traits & TN_TRAIT_INSTANTIABLE))
        fail(TN_INVALID_ARGUMENT,
             "it is not instantiable, so it can have no state, interfaces, properties or signals");
    if (own.class_size != 0 && own.class_size < layout.class_size)
        fail(TN_INVALID_ARGUMENT, "its class has {} bytes, and its parent's {}", own.class_size,
             layout.class_size);
}

// Types of one binary were compiled together, so only an ancestor in another binary can have
// changed.
void check_listed_fields(Layout& layout) {
    std::size_t inherited = 0;
    bool may_have_shrunk = false;
    for (const Layout* each = layout.parent; each; each = each->parent) {
        inherited = std::max(inherited, each->definition().state.size);
        if (&each->owner() == &layout.owner()) continue;
        check_overlap(layout.definition(), each->definition());
        may_have_shrunk |= each->definition().state.size > 0;
    }
    layout.storage.levels.back().unlisted_bytes =
        check_every_field_is_listed(layout.definition(), inherited, may_have_shrunk);
}

// Returns whether the property needs work beyond the type's constructor and destructor: Tenon must
// set its default, or must clear its field because that holds a tn_value.
bool needs_tenon_to_build_or_clear(const Property& property) noexcept {
    return property.default_value || (property.field && !property.shape->plain());
}

// Returns the one level (the type itself or an ancestor) whose constructor and destructor are all
// that it takes to build and destroy an object, or the last level if none has any. Returns null if
// several levels have such functions, or if a property needs extra work.
const Level* find_sole_level(const Storage& storage) noexcept {
    const Level* found = nullptr;
    for (const Level& each : storage.levels) {
        const Definition& own = *each.definition;
        if (std::ranges::any_of(own.properties, needs_tenon_to_build_or_clear) || own.constructor ||
            own.check_members || std::ranges::any_of(own.data_members, &DataMember::is_tn_value))
            return nullptr;
        if (&storage.levels[each.built_by] != &each || (!own.construct && !own.destroy)) continue;
        if (std::exchange(found, &each)) return nullptr;
    }
    return found ? found : &storage.levels.back();
}

} // namespace

void inherit(Layout& layout, const tn_type& type, Layout* parent) {
    const Definition& own = layout.definition();
    layout.traits = own.traits;
    if (parent) {
        check_derivable(layout, *parent);
        layout.parent = parent;
        layout.traits |= parent->traits & ~(TN_TRAIT_ABSTRACT | TN_TRAIT_FINAL);
        layout.storage = parent->storage;
        layout.values = parent->values;
        layout.hooks = parent->hooks;
        layout.class_size = parent->class_size;
    }
    check_contents(layout);
    if (own.values.copy) layout.values = own.values;
    layout.hooks.post_init |= own.post_init != nullptr;
    layout.hooks.start_or_stop |= own.start || own.stop;
    layout.hooks.save |= own.saves;
    layout.hooks.restore |= own.restores;
    layout.ancestry = ancestry_of(type, parent);
    layout.storage.extend(own);
    check_listed_fields(layout);
    layout.members.inherit(parent ? &parent->members : nullptr,
                           layout.traits & TN_TRAIT_INSTANTIABLE);
    layout.sole_level = find_sole_level(layout.storage);
}

void make_class_struct(Layout& layout, const tn_type& type) {
    layout.class_size = std::max(layout.class_size, layout.definition().class_size);
    layout.klass.reset(static_cast<tn_class*>(std::calloc(1, layout.class_size)));
    if (!layout.klass) throw std::bad_alloc();
    if (const Layout* const parent = layout.parent)
        std::memcpy(layout.klass.get(), parent->klass.get(), parent->class_size);
    *layout.klass = {&type, &layout};
}

void run_initialiser(const Class& of, Layout& layout, const HookPair& hooks, void* target) {
    std::vector<Layout::Setup::Finaliser>& finalisers = layout.setups.back().finalisers;
    if (hooks.fini.call) finalisers.reserve(finalisers.size() + 1);
    if (hooks.init.call) {
        const Entry entry(push_frame(&of, nullptr));
        hooks.init.call(target, hooks.init.data);
        entry.check();
    }
    if (hooks.fini.call) finalisers.push_back({hooks.fini, target});
}

} // namespace tenon::core
