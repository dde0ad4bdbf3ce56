#include "type/layout.hpp"

#include "base/suggest.hpp"

namespace tenon::core {

constinit Mutex hierarchy_mutex;

namespace {

struct Found {
    // The table of the method's interface, or null for a method outside any interface.
    const tn_table* interface;
    const tn_table::Entry* entry;
};

// Finds the method called `name`. A method outside any interface is preferred. Among interfaces'
// methods, the one that the most derived type implements wins.
Found find_method(const Members& members, std::string_view name) {
    Found best{nullptr, members.own_methods().find(name)};
    if (best.entry) return best;
    // A higher level is a more derived type. An interface's default method has the level SIZE_MAX
    // (no_level), which adding one wraps round to zero, so a default loses to any other method.
    for (const tn_table* each : members.tables())
        if (const auto* entry = each->find(name);
            entry && (!best.entry || entry->level + 1 > best.entry->level + 1))
            best = {each, entry};
    return best;
}

} // namespace

Layout::Layout(Owner* owner, std::shared_ptr<const Definition> definition)
    : owner_(owner), definition_(std::move(definition)) {}

Layout::~Layout() {
    {
        const Lock lock(hierarchy_mutex);
        if (among_siblings) parent->children.erase(*among_siblings);
    }
    while (!setups.empty()) setups.pop_back();
}

Layout::Setup::~Setup() {
    for (; !finalisers.empty(); finalisers.pop_back()) {
        const auto& [hook, target] = finalisers.back();
        hook.call(target, hook.data);
    }
    for (std::atomic<std::size_t>* count : undeclared_counts) --*count;
}

const Layout& Layout::ancestor(std::size_t at_level) const noexcept {
    const Layout* found = this;
    while (found->level() > at_level) found = found->parent;
    return *found;
}

Members::BoundMethod Layout::require_method(std::string_view wanted) const {
    const Members::BoundMethod* const found = members.method(find_quark(wanted));
    if (found && !found->ambiguous) return *found;
    if (found)
        fail(TN_AMBIGUOUS, "{} has several methods named {}; qualify it, as in {}.{}", name(),
             wanted, text_of(find_method(members, wanted).interface->interface), wanted);

    if (const std::size_t dot = wanted.rfind('.'); dot != std::string_view::npos) {
        const tn_quark qualifier = find_quark(wanted.substr(0, dot));
        const std::string_view method = wanted.substr(dot + 1);
        const tn_table::Entry* entry = nullptr;
        if (const tn_table* const interface = members.table(qualifier))
            entry = interface->find(method);
        else if (const auto* const base = ancestry->find(qualifier))
            entry = find_method(ancestor(base->level).members, method).entry;
        if (entry) return {{find_quark(method)}, entry->callable, members.offset_of(entry->level)};
    }

    std::vector<const tn_table*> all = members.tables();
    all.push_back(&members.own_methods());
    std::vector<std::string_view> names;
    for (const tn_table* each : all)
        for (const auto& [method, entry] : each->entries)
            if (entry.callable.typed()) names.push_back(method);
    fail(TN_NOT_FOUND, "{} has no method {}{}", name(), wanted, suggest(wanted, names));
}

void Layout::retain_and_pin() {
    const Lock lock(user_pins_mutex_);
    const tn_holder_kind kind =
        definition_->is_interface() ? TN_HOLDER_DEFAULT_TABLE : TN_HOLDER_CLASS;
    // The pin is given the interned copy of the name, because it may outlive this layout.
    user_pins_.emplace_back(*owner_, kind, text_of(find_quark(name())));
    retain();
}

void Layout::release_and_unpin() noexcept {
    std::list<Pin> pin; // This pin keeps the code mapped while release() runs the finalisers.
    {
        const Lock lock(user_pins_mutex_);
        if (user_pins_.empty())
            fatal(definition_->is_interface()
                      ? "a default table was released more often than it was retained"
                      : "a class was released more often than it was retained");
        pin.splice(pin.begin(), user_pins_, user_pins_.begin());
    }
    release();
}

} // namespace tenon::core
