// The half of building a layout that concerns interfaces.
#include <algorithm>

#include "base/limits.hpp"
#include "object/code/entry.hpp"
#include "object/types/class.hpp"
#include "object/types/layout.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

// Guards every layout's children, and the interfaces that pass to them.
constinit std::mutex hierarchy_mutex;

void check_interface_count(std::size_t count) {
    if (count > limits::interfaces)
        fail(TN_LIMIT, "a type implements {} interfaces at most", limits::interfaces);
}

} // namespace

void Layout::declare_interface(Class& of) {
    const auto add = [&](tn_quark prerequisite) {
        if (std::ranges::find(prerequisites_, prerequisite) == prerequisites_.end())
            prerequisites_.push_back(prerequisite);
    };
    for (const tn_quark prerequisite : definition().prerequisites) {
        add(prerequisite);
        tn_frame* const frame = of.runtime->enter_base(of, text_of(prerequisite));
        if (!frame) continue; // An interface that nobody declares.
        const Entry entry(frame);
        Class& base = Class::of(frame->gate);
        if (base.definition().is_interface()) {
            const Layout& required = base.build();
            std::ranges::for_each(required.prerequisites_, add);
            if (!required_class_) required_class_ = required.required_class_;
        } else if (const tn_quark other = std::exchange(required_class_, prerequisite)) {
            fail(TN_INVALID_ARGUMENT, "it cannot require the type {} as well as {}", base.name,
                 text_of(other));
        }
    }

    tn_table& defaults = parts_.back().tables.emplace_back();
    defaults.interface = of.type->name.quark;
    defaults.type = of.type;
    defaults.declaration = this;
    for (const Method& method : definition().own_methods) defaults.set(method);
    initialise(of, definition().base_hooks, defaults);
    initialise(of, definition().class_hooks, defaults);
    members.add_table(members.prepare_table(defaults));
}

// A copy of the parent's table, or else of the default one.
tn_table& Layout::start_table(Class& of, tn_quark interface) {
    tn_table table;
    if (const tn_table* const inherited = parent_ ? parent_->members.table(interface) : nullptr) {
        table = *inherited;
    } else if (tn_frame* const frame = of.runtime->enter_base(of, text_of(interface), true)) {
        const Entry entry(frame);
        if (!Class::of(frame->gate).definition().is_interface())
            fail(TN_WRONG_TYPE, "{} is not an interface", text_of(interface));
        table = *use(entry).members.table(interface);
    } else {
        ++*parts_.back().undeclared.emplace_back(&of.runtime->undeclared_implementers(interface));
    }
    table.interface = interface;
    table.type = of.type;
    table.level = level();
    return parts_.back().tables.emplace_back(std::move(table));
}

void Layout::check_prerequisites(const tn_table& table,
                                 const std::vector<Implementation>& beside) const {
    if (!table.declaration) return;
    for (const tn_quark needed : table.declaration->prerequisites_)
        if (!is(needed) && !(parent_ && parent_->is(needed)) &&
            std::ranges::find(beside, needed, &Implementation::interface) == beside.end())
            fail(TN_WRONG_TYPE, "{} is only for types that are a {}", text_of(table.interface),
                 text_of(needed));
}

void Layout::initialise(Class& of, const HookPair& hooks, tn_table& table) {
    table.is_open = true;
    initialise(of, hooks, static_cast<void*>(&table));
    table.is_open = false;
}

void Layout::fill_table(Class& of, tn_table& table, const Implementation& implementation) {
    explain([&] { return text_of(table.interface); },
            [&] {
                for (const Method& method : implementation.methods) table.set(method);
                for (const Method& method : implementation.fallbacks)
                    if (!table.find(text_of(method.name))) table.set(method);
                initialise(of, implementation.hooks, table);
            });
}

std::vector<const tn_table*> Layout::inherited_tables() const {
    return parent_ ? parent_->members.tables() : std::vector<const tn_table*>();
}

// One table for each interface that the type lists, and then one for each other that it overrides.
std::vector<tn_table*> Layout::start_tables(Class& of) {
    std::vector<tn_table*> started;
    for (const Implementation& each : definition().implementations) {
        started.push_back(&start_table(of, each.interface));
        check_prerequisites(*started.back(), definition().implementations);
    }
    for (const Method& method : definition().overrides) {
        const std::string& method_name = text_of(method.name);
        bool found = parent_ && parent_->members.own_methods().find(method_name);
        for (const tn_table* inherited : inherited_tables()) {
            if (!inherited->entries.contains(method_name)) continue;
            found = true;
            auto table = std::ranges::find(started, inherited->interface, &tn_table::interface);
            if (table == started.end())
                table = started.insert(table, &start_table(of, inherited->interface));
            (*table)->set(method);
        }
        if (!found) fail(TN_NOT_FOUND, "it overrides a method {}, but inherits none", method_name);
    }
    return started;
}

void Layout::finish_tables(Class& of, const std::vector<tn_table*>& started) {
    const std::vector<Implementation>& listed = definition().implementations;
    for (std::size_t i = 0; i < listed.size(); ++i)
        if (const Layout* const declaration = started[i]->declaration)
            initialise(of, declaration->definition().base_hooks, *started[i]);
    initialise(of, definition().class_hooks, klass_.get());
    for (std::size_t i = 0; i < listed.size(); ++i) fill_table(of, *started[i], listed[i]);
}

// Inherits the other tables last, and under the lock, so that none that is being added is missed.
void Layout::join_hierarchy(const std::vector<tn_table*>& started) {
    std::vector<const tn_table*> all(started.begin(), started.end());
    const std::lock_guard lock(hierarchy_mutex);
    for (const tn_table* inherited : inherited_tables())
        if (std::ranges::find(started, inherited->interface, &tn_table::interface) == started.end())
            all.push_back(inherited);
    check_interface_count(all.size());
    members.index_methods(all);
    if (parent_) among_siblings_ = parent_->children_.insert(parent_->children_.end(), this);
}

void Layout::leave_hierarchy() noexcept {
    const std::lock_guard lock(hierarchy_mutex);
    if (among_siblings_) parent_->children_.erase(*among_siblings_);
}

// Parents first. Call with the hierarchy locked.
std::vector<Layout*> Layout::with_descendants() {
    std::vector<Layout*> all = {this};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const std::list<Layout*>& children = all[i]->children_;
        all.insert(all.end(), children.begin(), children.end());
    }
    return all;
}

void Layout::add_interface(Class& of, std::shared_ptr<const Definition> added, Owner& author) {
    const Implementation& implementation = added->implementations.front();
    const auto check_room = [&] { // Call with the hierarchy locked.
        if (members.table(implementation.interface))
            fail(TN_ALREADY_EXISTS, "it has that interface already");
        for (const Layout* each : with_descendants())
            if (!each->members.table(implementation.interface))
                check_interface_count(each->members.tables().size() + 1);
    };
    if (!(traits & TN_TRAIT_INSTANTIABLE)) fail(TN_WRONG_TYPE, "it is not instantiable");
    if (!author.is_host() && &author != owner_.get())
        fail(TN_WRONG_STATE, "a plugin may add interfaces only to its own types; it could never be "
                             "unmapped otherwise");
    const Turn turn(adding_);
    if (!turn) fail(TN_WRONG_STATE, "an initialiser of one of its tables is running");

    std::unique_lock lock(hierarchy_mutex);
    check_room();
    lock.unlock();
    std::vector<std::pair<Members*, Members::Addition>> additions;
    Part& part = parts_.emplace_back();
    try {
        part.addition = std::move(added);
        tn_table& table = start_table(of, implementation.interface);
        check_prerequisites(table, {});
        if (table.declaration) initialise(of, table.declaration->definition().base_hooks, table);
        fill_table(of, table, implementation);
        lock.lock();
        check_room();
        for (Layout* each : with_descendants())
            additions.emplace_back(&each->members, each->members.prepare_table(table));
    } catch (...) {
        if (lock) lock.unlock();
        parts_.pop_back();
        throw;
    }
    if (&author != owner_.get()) extended_ = true;
    for (auto& [each, addition] : additions) each->add_table(std::move(addition));
}

} // namespace tenon::core
