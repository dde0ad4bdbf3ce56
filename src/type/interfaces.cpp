#include "type/interfaces.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "type/inheritance.hpp"

namespace tenon::core {
namespace {

void check_interface_count(std::size_t count) {
    if (count > limits::interfaces)
        fail(TN_LIMIT, "a type implements {} interfaces at most", limits::interfaces);
}

void initialise_table(const Class& of, Layout& layout, const HookPair& hooks, tn_table& table) {
    table.is_open = true;
    run_initialiser(of, layout, hooks, &table);
    table.is_open = false;
}

std::vector<const tn_table*> inherited_tables(const Layout& layout) {
    return layout.parent ? layout.parent->members.tables() : std::vector<const tn_table*>();
}

// Returns the members of the type that declares the table's interface, or null if none does.
const Members* declared_members(const tn_table& table) noexcept {
    const Layout* const declarer = Layout::declarer_of(table);
    return declarer ? &declarer->members : nullptr;
}

void adopt_signals(Layout& layout, const tn_table& table) {
    if (const Members* const interface = declared_members(table))
        layout.members.adopt_signals(*interface);
}

// Returns the layout and all its descendants, with each parent before its children.
std::vector<Layout*> with_descendants(Layout& top) TENON_REQUIRES(hierarchy_mutex) {
    std::vector<Layout*> all = {&top};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const std::list<Layout*>& children = all[i]->children;
        all.insert(all.end(), children.begin(), children.end());
    }
    return all;
}

void check_room(Layout& layout, tn_quark interface) TENON_REQUIRES(hierarchy_mutex) {
    if (layout.members.table(interface)) fail(TN_ALREADY_EXISTS, "it has that interface already");
    for (const Layout* each : with_descendants(layout))
        if (!each->members.table(interface))
            check_interface_count(each->members.tables().size() + 1);
}

} // namespace

void make_default_table(const Class& of, Layout& layout) {
    const Definition& definition = layout.definition();
    tn_table& defaults = layout.setups.back().tables.emplace_back();
    defaults.interface = of.type.quark;
    defaults.type = &of.type;
    defaults.declaration = &layout.declaration;
    layout.declaration.layout = &layout;
    layout.members.add_class_handlers();
    for (const Method& method : definition.own_methods) defaults.set(method);
    initialise_table(of, layout, definition.base_hooks, defaults);
    initialise_table(of, layout, definition.class_hooks, defaults);
    layout.members.add_table(layout.members.prepare_table(defaults, nullptr));
}

tn_table& copy_table(const Class& of, Layout& layout, tn_quark interface, const tn_table* from) {
    tn_table& table = layout.setups.back().tables.emplace_back(from ? *from : tn_table());
    table.interface = interface;
    table.type = &of.type;
    table.level = layout.level();
    return table;
}

void check_prerequisites(const Layout& layout, const tn_table& table,
                         const std::vector<Implementation>& beside) {
    if (!table.declaration) return;
    for (const tn_quark needed : table.declaration->prerequisites)
        if (!layout.is(needed) && !(layout.parent && layout.parent->is(needed)) &&
            std::ranges::find(beside, needed, &Implementation::interface) == beside.end())
            fail(TN_WRONG_TYPE, "{} is only for types that are a {}", text_of(table.interface),
                 text_of(needed));
}

void apply_overrides(const Class& of, Layout& layout, std::vector<tn_table*>& own) {
    for (const Method& method : layout.definition().overrides) {
        const std::string& name = text_of(method.name);
        bool found = layout.parent && layout.parent->members.own_methods().find(name);
        for (const tn_table* inherited : inherited_tables(layout)) {
            if (!inherited->entries.contains(name)) continue;
            found = true;
            auto table = std::ranges::find(own, inherited->interface, &tn_table::interface);
            if (table == own.end())
                table = own.insert(table, &copy_table(of, layout, inherited->interface, inherited));
            (*table)->set(method);
        }
        if (!found) fail(TN_NOT_FOUND, "it overrides a method {}, but inherits none", name);
    }
}

void complete_signals(Layout& layout, const std::vector<tn_table*>& own) {
    for (const tn_table* each : inherited_tables(layout)) adopt_signals(layout, *each);
    for (const tn_table* each : own) adopt_signals(layout, *each);
    layout.members.add_class_handlers();
}

void run_base_initialiser(const Class& of, Layout& layout, tn_table& table) {
    if (table.declaration)
        initialise_table(of, layout, table.declaration->definition->base_hooks, table);
}

void fill_table(const Class& of, Layout& layout, tn_table& table,
                const Implementation& implementation) {
    explain([&] { return text_of(table.interface); },
            [&] {
                for (const Method& method : implementation.methods) table.set(method);
                for (const Method& method : implementation.fallbacks)
                    if (!table.find(text_of(method.name))) table.set(method);
                initialise_table(of, layout, implementation.hooks, table);
            });
}

// Another thread may be adding an interface to an ancestor. Both threads take hierarchy_mutex, so
// this layout gets the interface either way: it is already among the parent's tables here, or the
// other thread finds this layout among the parent's children.
void join_hierarchy(Layout& layout, const std::vector<tn_table*>& own) {
    std::vector<const tn_table*> all(own.begin(), own.end());
    const Lock lock(hierarchy_mutex);
    for (const tn_table* inherited : inherited_tables(layout))
        if (std::ranges::find(own, inherited->interface, &tn_table::interface) == own.end())
            all.push_back(inherited);
    check_interface_count(all.size());
    // An ancestor may have gained an interface since complete_signals() ran.
    for (const tn_table* each : all) adopt_signals(layout, *each);
    layout.members.index_methods(all);
    if (Layout* const parent = layout.parent)
        layout.among_siblings = parent->children.insert(parent->children.end(), &layout);
}

void check_can_add(Layout& layout, tn_quark interface) {
    const Lock lock(hierarchy_mutex);
    check_room(layout, interface);
}

void add_to_descendants(Layout& layout, const tn_table& table) {
    std::vector<std::pair<Members*, Members::Addition>> additions;
    const Lock lock(hierarchy_mutex);
    check_room(layout, table.interface);
    for (Layout* each : with_descendants(layout))
        additions.emplace_back(&each->members,
                               each->members.prepare_table(table, declared_members(table)));
    for (auto& [members, addition] : additions) members->add_table(std::move(addition));
}

} // namespace tenon::core
