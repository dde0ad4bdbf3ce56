#include "type/members.hpp"

#include <algorithm>
#include <map>

#include "base/failure.hpp"

namespace tenon::core {

void Members::inherit(const Members* parent, bool is_instantiable) {
    inherit_methods(parent);
    inherit_properties();
    inherit_signals(parent, is_instantiable);
}

void Members::inherit_methods(const Members* parent) {
    if (definition().is_interface()) return; // An interface's methods go into its default table.
    if (parent) own_methods_ = parent->own_methods_;
    own_methods_.level = level();
    for (const Method& method : definition().own_methods) {
        if (own_methods_.find(text_of(method.name)))
            fail(TN_ALREADY_EXISTS, "it inherits a method {}; list it as an override",
                 text_of(method.name));
        own_methods_.set(method);
    }
    for (const Method& method : definition().overrides)
        if (own_methods_.find(text_of(method.name))) own_methods_.set(method);
}

void Members::inherit_properties() {
    for (std::size_t level = 0; level < storage_.levels.size(); ++level) {
        for (const Property& each : storage_.levels[level].definition->properties) {
            if (const BoundProperty* const inherited = property(each.name))
                fail(TN_ALREADY_EXISTS, "it inherits a property {} from {}", text_of(each.name),
                     storage_.levels[inherited->level].definition->name);
            property_index_.insert(properties_.emplace_back(
                BoundProperty{{each.name}, &each, level, offset_of(level)}));
        }
    }
}

std::ptrdiff_t Members::offset_of(std::size_t level) const noexcept {
    return level == tn_table::no_level ? 0 : storage_.levels[level].offset;
}

Members::BoundMethod& Members::index_method(std::string_view name, const tn_table::Entry& entry) {
    BoundMethod& added =
        methods_.emplace_back(BoundMethod{{intern(name)}, entry.callable, offset_of(entry.level)});
    method_index_.insert(added);
    return added;
}

void Members::link_table(const tn_table& table) {
    const BoundTable& added =
        tables_.emplace_back(BoundTable{{table.interface}, &table, last_table_});
    table_index_.insert(added);
    last_table_ = &added;
}

// Indexes the methods by their unqualified names. Such a name means the class's method outside any
// interface, if it has one of that name. Otherwise it means the interface method that the most
// derived type implements.
void Members::index_methods(const std::vector<const tn_table*>& tables) {
    for (const auto& [name, entry] : own_methods_.entries) index_method(name, entry);
    // Sort the interfaces' methods so that those of the most derived type come first. The key is
    // the implementing type's level plus one. That wraps no_level (SIZE_MAX) round to zero, and so
    // puts an interface's default methods last.
    std::multimap<std::size_t, std::pair<std::string_view, const tn_table::Entry*>, std::greater<>>
        candidates;
    for (const tn_table* each : tables) {
        link_table(*each);
        for (const auto& [name, entry] : each->entries)
            if (entry.callable.typed() && !own_methods_.find(name))
                candidates.emplace(entry.level + 1, std::pair(name, &entry));
    }
    for (const auto& [level, candidate] : candidates) {
        const auto& [name, entry] = candidate;
        BoundMethod* const known = find_keyed(method_index_, find_quark(name));
        if (!known) {
            index_method(name, *entry);
        } else if (&known->callable.shape() != &entry->callable.shape()) {
            known->ambiguous = true;
        }
    }
    index_shortcuts();
}

// A result that may need marks takes the slow path, which adds them. So does all use of a proxy.
void Members::index_shortcuts() {
    if (definition().is_proxy) return;
    const auto shortcut = [](const auto& member, const Shape& call, const Callable& code,
                             std::ptrdiff_t offset) {
        return tn_shortcut{member.quark(), call.arity,   call.argument_checks.data(),
                           code.invoker(), code.typed(), offset,
                           {&member}};
    };
    auto& [methods, getters, signals] = shortcut_entries_;
    for (const BoundMethod& each : methods_)
        if (each.callable.invoker() && !each.ambiguous && !each.callable.shape().part().needs_marks)
            methods.push_back(shortcut(each, each.callable.shape(), each.callable, each.offset));
    for (const BoundProperty& each : properties_)
        if (const Callable& getter = each.property->getter;
            getter.invoker() && !each.property->shape->needs_marks)
            getters.push_back(shortcut(each, getter.shape(), getter, each.offset));
    for (const BoundSignal& each : signals_)
        if (!each.is_built_in && !each.has_result && !each.first && !each.last)
            signals.push_back(shortcut(each, *each.signal->shape, {}, 0));
    shortcuts_ = {make_shortcuts(methods), make_shortcuts(getters), make_shortcuts(signals)};
}

// If the class already has a method with the same name as one in `added`, the name keeps its
// meaning, since callers may be using it. A call by name then reaches the new method only as
// "interface.method".
Members::Addition Members::prepare_table(const tn_table& added, const Members* interface) {
    Addition addition;
    if (table(added.interface)) return addition;
    for (const auto& [name, entry] : added.entries)
        if (entry.callable.typed() && !method(find_quark(name)))
            addition.methods.push_back({{intern(name)}, entry.callable, offset_of(entry.level)});
    addition.table.push_back({{added.interface}, &added, last_table_});
    if (interface) addition.table.back().signals = signals_to_add(*interface);
    signal_index_.make_room_for(addition.table.back().signals.size());
    method_index_.make_room_for(addition.methods.size());
    table_index_.make_room_for(1);
    return addition;
}

void Members::add_table(Addition addition) noexcept {
    for (BoundMethod& each : addition.methods) method_index_.insert(each);
    for (BoundTable& each : addition.table) {
        for (BoundSignal& brought : each.signals) signal_index_.insert(brought);
        table_index_.insert(each);
        last_table_ = &each;
    }
    methods_.splice(methods_.end(), addition.methods);
    tables_.splice(tables_.end(), addition.table);
}

std::string_view Members::name_of_code(const void* code) const noexcept {
    const auto is_it = [code](const Callable& each) {
        return reinterpret_cast<const void*>(each.typed()) == code;
    };
    for (const BoundTable* table = last_table_; table; table = table->earlier)
        for (const auto& [method, entry] : table->table->entries)
            if (is_it(entry.callable)) return method;
    for (const auto& [method, entry] : own_methods_.entries)
        if (is_it(entry.callable)) return method;
    for (const BoundProperty& each : properties_)
        if (is_it(each.property->getter)) return each.name();
    return {};
}

std::vector<const tn_table*> Members::tables() const {
    std::vector<const tn_table*> all;
    for (const BoundTable* each = last_table_; each; each = each->earlier)
        all.push_back(each->table);
    std::ranges::reverse(all);
    return all;
}

} // namespace tenon::core
