#include "type/build.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "type/current_class.hpp"
#include "type/inheritance.hpp"
#include "type/interfaces.hpp"
#include "type/registry.hpp"

namespace tenon::core {
namespace {

// Building a class builds its bases first. This counts how deeply that has recursed on this thread,
// and refuses a chain of bases that is too long.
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

// An interface's signals count as code even if they have no handlers, so that a reload of the
// interface rebuilds its implementers with the new signals.
bool has_code_for_heirs(const Layout& base) noexcept {
    const Definition& definition = base.definition();
    return definition.has_code || !definition.is_interface() || !definition.signals.empty();
}

// Builds the class whose gate `base` has entered, which is the parent or an interface of `heir`,
// and returns its layout. `heir` retains that layout, and keeps the base's plugin mapped if the
// base has any code to run.
Layout& use_base(Layout& heir, const Entry& base) {
    Layout& used = build(Class::of(base));
    Layout::Setup& setup = heir.setups.back();
    if (has_code_for_heirs(used)) setup.pins.emplace_back(used.owner(), heir.owner(), heir.name());
    return *setup.bases.emplace_back(&used);
}

Layout* use_parent(const Class& of, Layout& layout) {
    const std::string& name = layout.definition().parent;
    if (name.empty()) return nullptr;
    if (tn_frame* const frame = enter_base(of, name)) return &use_base(layout, Entry(frame));
    return explain([] { return "its parent"; },
                   [&]() -> Layout* {
                       const Lock lock(types_mutex);
                       of.runtime->get<Registry>().not_found(name, std::nullopt);
                   });
}

// Gathers an interface's prerequisites, including those of any prerequisite that is an interface.
void collect_prerequisites(const Class& of, Layout& layout) {
    InterfaceDeclaration& own = layout.declaration;
    own.definition = &layout.definition();
    const auto add = [&](tn_quark prerequisite) {
        if (std::ranges::count(own.prerequisites, prerequisite) == 0)
            own.prerequisites.push_back(prerequisite);
    };
    for (const tn_quark prerequisite : layout.definition().prerequisites) {
        add(prerequisite);
        tn_frame* const frame = enter_base(of, text_of(prerequisite));
        if (!frame) continue; // The prerequisite is an interface that no type declares.
        const Entry entry(frame);
        Class& base = Class::of(entry);
        if (base.definition().is_interface()) {
            const InterfaceDeclaration& required = build(base).declaration;
            std::ranges::for_each(required.prerequisites, add);
            if (!own.required_class) own.required_class = required.required_class;
        } else if (const tn_quark other = std::exchange(own.required_class, prerequisite)) {
            fail(TN_INVALID_ARGUMENT, "it cannot require the type {} as well as {}", base.name,
                 text_of(other));
        }
    }
}

// Gives the layout a table for an interface that it implements. The table starts as a copy of the
// parent's, or else of the interface's default table. If no type declares the interface, the table
// starts empty.
tn_table& start_table(const Class& of, Layout& layout, tn_quark interface) {
    if (layout.parent)
        if (const tn_table* const inherited = layout.parent->members.table(interface))
            return copy_table(of, layout, interface, inherited);
    // The other process has applied the interface's declaration to the object behind a proxy.
    if (of.is_proxy) return copy_table(of, layout, interface, nullptr);
    if (tn_frame* const frame = enter_base(of, text_of(interface), true)) {
        const Entry entry(frame);
        if (!Class::of(entry).definition().is_interface())
            fail(TN_WRONG_TYPE, "{} is not an interface", text_of(interface));
        return copy_table(of, layout, interface, use_base(layout, entry).members.table(interface));
    }
    auto& implementers = of.runtime->get<Registry>().undeclared_implementers(interface);
    ++*layout.setups.back().undeclared_counts.emplace_back(&implementers);
    return copy_table(of, layout, interface, nullptr);
}

// If a step fails, the layout's destructor finalises what the earlier steps have initialised.
SharedPtr<Layout> make_layout(const Class& of) {
    auto made = SharedPtr<Layout>::make(&of.owner(), of.shared_definition());
    Layout& layout = *made;
    const Definition& definition = layout.definition();
    inherit(layout, of.type, use_parent(of, layout));
    if (definition.is_interface()) {
        collect_prerequisites(of, layout);
        make_default_table(of, layout);
        return made;
    }
    if (layout.traits & TN_TRAIT_CLASSED) make_class_struct(layout, of.type);

    const std::vector<Implementation>& listed = definition.implementations;
    // tables[i] is the table for listed[i]. apply_overrides() may append further tables.
    std::vector<tn_table*> tables;
    for (const Implementation& each : listed) {
        tables.push_back(&start_table(of, layout, each.interface));
        check_prerequisites(layout, *tables.back(), listed);
    }
    apply_overrides(of, layout, tables);
    complete_signals(layout, tables);

    // The initialisers run in the order that docs/c-api.md promises.
    for (const Level& level : layout.storage.levels)
        run_initialiser(of, layout, level.definition->base_hooks, layout.klass.get());
    for (std::size_t i = 0; i < listed.size(); ++i) run_base_initialiser(of, layout, *tables[i]);
    run_initialiser(of, layout, definition.class_hooks, layout.klass.get());
    for (std::size_t i = 0; i < listed.size(); ++i) fill_table(of, layout, *tables[i], listed[i]);

    join_hierarchy(layout, tables);
    return made;
}

} // namespace

Layout& build_once(Class& of) {
    const Turn turn(of.building);
    if (!turn)
        fail(TN_WRONG_STATE,
             "{} is needed to build itself: its parents, prerequisites or class "
             "initialisers form a cycle",
             of.name);
    if (of.peek()) return of.layout();

    // Only this many nested builds add their class's name to an error, so that the message stays
    // readable for a long chain of ancestors.
    constexpr std::size_t deepest_named = 8;
    const BuildDepth nested;
    const auto make = [&] { return make_layout(of); };
    const SharedPtr<Layout> built =
        BuildDepth::depth > deepest_named
            ? make()
            : explain([&] { return "cannot build the class of " + of.definition().label; }, make);
    Registry::note_built(of.type, *built);
    of.set_first_layout(*built);
    return *built;
}

void add_interface(Class& of, std::shared_ptr<const Definition> added, const Owner& author) {
    const Implementation& implementation = added->implementations.front();
    std::list<tn_quark> noted = {implementation.interface};
    Layout& layout = build(of);
    const bool is_own = &author == &layout.owner();
    if (!(layout.traits & TN_TRAIT_INSTANTIABLE)) fail(TN_WRONG_TYPE, "it is not instantiable");
    if (!author.is_host() && !is_own)
        fail(TN_WRONG_STATE, "a plugin may add interfaces only to its own types; it could never be "
                             "unmapped otherwise");
    const Turn turn(layout.adding_interface);
    if (!turn) fail(TN_WRONG_STATE, "an initialiser of one of its tables is running");

    check_can_add(layout, implementation.interface);
    layout.setups.emplace_back().addition = std::move(added);
    try {
        tn_table& table = start_table(of, layout, implementation.interface);
        check_prerequisites(layout, table, {});
        run_base_initialiser(of, layout, table);
        fill_table(of, layout, table, implementation);
        add_to_descendants(layout, table);
    } catch (...) {
        layout.setups.pop_back();
        throw;
    }
    layout.setups.back().is_added_by_host = author.is_host();
    Registry::note_added(of.type, of.definition(), noted);
}

std::vector<Addition> additions_to(Layout& layout) {
    const Turn turn(layout.adding_interface);
    if (!turn) fail(TN_WRONG_STATE, "an interface is being added to {}", layout.name());
    std::vector<Addition> found;
    for (const Layout::Setup& each : layout.setups)
        if (each.addition) found.push_back({each.addition, each.is_added_by_host});
    return found;
}

std::vector<Layout*> bases_with_code(Layout& layout) {
    const Turn turn(layout.adding_interface);
    if (!turn) fail(TN_WRONG_STATE, "an interface is being added to {}", layout.name());
    std::vector<Layout*> found;
    for (const Layout::Setup& each : layout.setups)
        for (const SharedPtr<Layout>& base : each.bases)
            if (has_code_for_heirs(*base)) found.push_back(base.get());
    return found;
}

} // namespace tenon::core
