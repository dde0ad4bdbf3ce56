#include "object/types/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/limits.hpp"
#include "object/code/entry.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

std::shared_ptr<const Ancestry> ancestry_of(const tn_type& type, const Layout* parent) {
    const auto made = std::make_shared<Ancestry>();
    if (parent) made->types = parent->ancestry->types;
    made->types.push_back(&type);
    made->nodes.reserve(made->types.size());
    for (std::size_t level = made->types.size(); level-- > 0;) {
        const tn_type* const each = made->types[level];
        made->nodes.push_back({{each->name.quark}, each, level});
    }
    made->index.reserve(made->nodes.size()); // Growing would not keep the nearest first.
    for (const Ancestry::Ancestor& node : made->nodes) made->index.insert(node);
    return made;
}

bool needs_more_than_its_functions(const Property& property) noexcept {
    return property.default_value || (property.field && !property.shape->plain());
}

} // namespace

Layout::Layout(Owner* owner, std::shared_ptr<const Definition> definition)
    : owner_(owner), definition_(std::move(definition)) {}

Layout::~Layout() {
    leave_hierarchy();
    while (!parts_.empty()) parts_.pop_back();
}

Layout::Part::~Part() {
    for (; !finalisers.empty(); finalisers.pop_back()) {
        const auto& [hook, target] = finalisers.back();
        hook.call(target, hook.data);
    }
    for (std::atomic<std::size_t>* count : undeclared) --*count;
}

Layout& Layout::built_in(const char* name, Extent state, StateHook destructor) {
    const auto definition = std::make_shared<Definition>();
    definition->name = definition->label = name;
    definition->state = state;
    definition->destroy = destructor;
    Layout& layout = *new Layout(nullptr, definition);
    layout.ancestry = std::make_shared<Ancestry>();
    layout.storage.extend(*definition);
    layout.find_sole_level();
    return layout;
}

// If a step fails, the destructor finalises what the earlier ones have initialised.
SharedPtr<Layout> Layout::build(Class& of) {
    const auto made = SharedPtr<Layout>::adopt(new Layout(&of.owner(), of.shared_definition()));
    Layout& layout = *made;
    layout.inherit(of);
    if (layout.definition().is_interface()) {
        layout.declare_interface(of);
        return made;
    }
    if (layout.traits & TN_TRAIT_CLASSED) layout.make_class(*of.type);
    const std::vector<tn_table*> tables = layout.start_tables(of);
    for (const Level& level : layout.storage.levels)
        layout.initialise(of, level.definition->base_hooks, layout.klass_.get());
    layout.finish_tables(of, tables);
    layout.join_hierarchy(tables);
    return made;
}

// Builds a parent or an interface's declaration, and keeps its code.
Layout& Layout::use(const Entry& base) {
    Layout& used = Class::of(base.frame().gate).build();
    const bool runs_its_code = used.definition().has_code || !used.definition().is_interface();
    if (runs_its_code) parts_.back().pins.emplace_back(used.owner(), *owner_, name());
    return *parts_.back().bases.emplace_back(&used);
}

void Layout::inherit(Class& of) {
    const Definition& own = definition();
    traits = own.traits;
    if (!own.parent.empty()) {
        tn_frame* const frame = of.runtime->enter_base(of, own.parent);
        if (!frame) of.runtime->no_parent(own.parent);
        parent_ = &use(Entry(frame));
        check_derivable();
        traits |= parent_->traits & ~(TN_TRAIT_ABSTRACT | TN_TRAIT_FINAL);
        storage = parent_->storage;
        values = parent_->values;
        life = parent_->life;
        class_size_ = parent_->class_size_;
    }
    check_contents();
    if (own.values.copy) values = own.values;
    life.post_init |= own.post_init != nullptr;
    life.start_or_stop |= own.start || own.stop;
    life.save |= own.saves;
    life.restore |= own.restores;
    ancestry = ancestry_of(*of.type, parent());
    storage.extend(own);
    members.inherit();
    find_sole_level();
}

void Layout::check_derivable() const {
    const auto refuse_if = [&](bool wrong, const char* reason) {
        if (wrong) fail(TN_WRONG_TYPE, "its parent {} {}", parent_->name(), reason);
    };
    refuse_if(parent_->definition().is_interface(), "is an interface; implement it instead");
    refuse_if(parent_->traits & TN_TRAIT_FINAL, "is final");
    refuse_if(!(parent_->traits & TN_TRAIT_DERIVABLE), "is not derivable");
    refuse_if(parent_->parent() && !(parent_->traits & TN_TRAIT_DEEP_DERIVABLE),
              "descends from a fundamental that is not deep-derivable");
    refuse_if(definition().embedded_parent && &parent_->owner() != owner_.get(),
              "is in another binary, so it cannot be a C++ base class; name it as a string");
    if (parent_->level() == limits::depth)
        fail(TN_LIMIT, "a type has {} ancestors at most", limits::depth);
}

void Layout::check_contents() const {
    const Definition& own = definition();
    const auto is_hooked = [](const HookPair& hooks) { return hooks.init.call || hooks.fini.call; };
    const bool needs_class =
        own.class_size > 0 ||
        (!own.is_interface() && (is_hooked(own.base_hooks) || is_hooked(own.class_hooks)));
    if (needs_class && !(traits & TN_TRAIT_CLASSED))
        fail(TN_INVALID_ARGUMENT,
             "it is not classed, so it can have no class struct or class hooks");
    const bool needs_objects = own.has_storage() || own.construct || own.destroy ||
                               !own.implementations.empty() || !own.properties.empty() ||
                               !own.signals.empty();
    if (needs_objects && !(traits & TN_TRAIT_INSTANTIABLE))
        fail(TN_INVALID_ARGUMENT,
             "it is not instantiable, so it can have no state, interfaces, properties or signals");
    if (own.class_size != 0 && own.class_size < class_size_)
        fail(TN_INVALID_ARGUMENT, "its class has {} bytes, and its parent's {}", own.class_size,
             class_size_);
}

void Layout::find_sole_level() noexcept {
    const Level* found = nullptr;
    for (const Level& each : storage.levels) {
        const Definition& own = *each.definition;
        if (std::ranges::any_of(own.properties, needs_more_than_its_functions)) return;
        if (&storage.levels[each.built_by] != &each || (!own.construct && !own.destroy)) continue;
        if (std::exchange(found, &each)) return;
    }
    sole_level = found ? found : &storage.levels.back();
}

void Layout::make_class(const tn_type& type) {
    class_size_ = std::max(class_size_, definition().class_size);
    klass_.reset(static_cast<tn_class*>(std::calloc(1, class_size_)));
    if (!klass_) throw std::bad_alloc();
    if (parent_) std::memcpy(klass_.get(), parent_->klass(), parent_->class_size_);
    *klass_ = {&type, this};
}

void Layout::initialise(Class& of, const HookPair& hooks, void* target) {
    std::vector<Part::Finaliser>& finalisers = parts_.back().finalisers;
    if (hooks.fini.call) finalisers.reserve(finalisers.size() + 1);
    if (hooks.init.call) {
        const Entry entry(push_frame(&of, nullptr));
        hooks.init.call(target, hooks.init.data);
        entry.check();
    }
    if (hooks.fini.call) finalisers.push_back({hooks.fini, target});
}

const Layout& Layout::ancestor(std::size_t at_level) const noexcept {
    const Layout* found = this;
    while (found->level() > at_level) found = found->parent();
    return *found;
}

void Layout::retain_and_pin() {
    const std::lock_guard lock(user_pins_mutex_);
    user_pins_.emplace_back(*owner_, TN_HOLDER_CLASS,
                            text_of(find_quark(name()))); // Outlives this.
    retain();
}

void Layout::release_and_unpin() noexcept {
    std::list<Pin> pin; // Outlasts the finalisers.
    {
        const std::lock_guard lock(user_pins_mutex_);
        if (user_pins_.empty()) fatal("a class was released more often than it was retained");
        pin.splice(pin.begin(), user_pins_, user_pins_.begin());
    }
    release();
}

} // namespace tenon::core
