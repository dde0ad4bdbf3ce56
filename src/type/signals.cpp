// The part of Members that gathers a class's signals, from its parent, its own definition and its
// interfaces. A class has one signal of each name, however many of those declare it.
#include <algorithm>

#include <tenon/signals.h>

#include "base/failure.hpp"
#include "base/suggest.hpp"
#include "type/members.hpp"

namespace tenon::core {
namespace {

// Names whatever declares the signal, for an error message.
const std::string& origin_of(const Members::BoundSignal& signal, const Storage& storage) {
    return signal.interface != 0 ? text_of(signal.interface)
                                 : storage.levels[signal.level].definition->name;
}

// Fails unless `known`, which a class has, can also serve as the signal that `declarer` declares.
void check_same_signal(const Members::BoundSignal& known, const Storage& storage,
                       const Signal& declared, std::string_view declarer) {
    if (known.is_built_in)
        fail(TN_ALREADY_EXISTS,
             "{} declares a signal {}, which every object has already; rename it", declarer,
             known.name());
    if (known.signal->shape != declared.shape)
        fail(TN_MISMATCH,
             "signal {} is {} in {} and {} in {}; rename one, or give both the same signature",
             known.name(), known.signal->shape->name, origin_of(known, storage),
             declared.shape->name, declarer);
}

// Returns the handler that a class has at one stage of a signal, once an interface has offered its
// default. A handler of an ancestor wins over any default. Two defaults are refused, unless one of
// `own`, the type's own handlers for that stage, is going to replace them.
const Members::ClassHandler* choose_handler(const Members::ClassHandler* known,
                                            const Members::ClassHandler* offered, tn_quark signal,
                                            const std::vector<Method>& own, const char* stage) {
    if (!known) return offered;
    if (offered && known->interface != 0 && std::ranges::count(own, signal, &Method::name) == 0)
        fail(TN_AMBIGUOUS,
             "{} and {} both have a default {} handler for signal {}; give the type its own",
             text_of(known->interface), text_of(offered->interface), stage, text_of(signal));
    return known;
}

} // namespace

BuiltInSignals::BuiltInSignals()
    : notify{intern(TN_SIGNAL_NOTIFY), &Shape::parse("void(str)"), nullptr,
             "A property has been set."},
      destroyed{intern(TN_SIGNAL_DESTROYED), &Shape::parse("void()"), nullptr,
                "The last reference has gone."} {}

void Members::inherit_signals(const Members* parent, bool is_instantiable) {
    const auto add = [&](const BoundSignal& added) {
        signal_index_.insert(signals_.emplace_back(added));
    };
    if (parent) {
        for (const BoundSignal& inherited : parent->signals_) add(inherited);
        adopted_ = parent->adopted_;
    } else if (is_instantiable) {
        const auto& [notify, destroyed] = immortal<const BuiltInSignals>();
        for (const Signal* each : {&notify, &destroyed}) add({{each->name}, each, 0, true});
    }
    for (const Signal& each : definition().signals) declare_signal(each);
}

void Members::declare_signal(const Signal& declared) {
    BoundSignal* const known = find_keyed(signal_index_, declared.name);
    if (!known) {
        BoundSignal added{{declared.name}, &declared, level(), false};
        if (definition().is_interface()) {
            added.level = tn_table::no_level;
            added.interface = intern(definition().name);
        }
        signal_index_.insert(signals_.emplace_back(added));
        return;
    }
    if (known->level != tn_table::no_level)
        fail(TN_ALREADY_EXISTS, "it inherits a signal {}", known->name());
    // Only an ancestor's interface declares the signal. The type may repeat the declaration, since
    // it may have been written before the interface gained the signal.
    check_same_signal(*known, storage_, declared, definition().name);
    known->level = level();
    if (!declared.accumulator) return;
    known->signal = &declared;
    known->interface = 0;
}

void Members::adopt_signals(const Members& interface) {
    if (interface.signals_.empty() || std::ranges::count(adopted_, &interface) > 0) return;
    adopted_.push_back(&interface);
    for (const BoundSignal& each : interface.signals_) {
        if (BoundSignal* const known = find_keyed(signal_index_, each.quark()))
            merge_signal(*known, each);
        else
            signal_index_.insert(signals_.emplace_back(each));
    }
}

// Makes `known` also serve as `declared`, which is an interface's signal of the same name.
void Members::merge_signal(BoundSignal& known, const BoundSignal& declared) const {
    check_same_signal(known, storage_, *declared.signal, text_of(declared.interface));
    known.first = choose_handler(known.first, declared.first, known.quark(),
                                 definition().first_handlers, "first");
    known.last = choose_handler(known.last, declared.last, known.quark(),
                                definition().last_handlers, "last");
    if (!declared.signal->accumulator) return;
    if (!known.signal->accumulator) {
        known.signal = declared.signal;
        known.interface = declared.interface;
    } else if (known.interface != 0) {
        fail(TN_AMBIGUOUS,
             "{} and {} both have an accumulator for signal {}; declare the signal in the type, "
             "with its own accumulator",
             text_of(known.interface), text_of(declared.interface), known.name());
    }
}

// Returns the interface's signals that a finished class lacks. A signal that the class has cannot
// change, since other threads may be emitting it. So this fails if it would have to.
std::vector<Members::BoundSignal> Members::signals_to_add(const Members& interface) const {
    std::vector<BoundSignal> lacking;
    for (const BoundSignal& each : interface.signals_) {
        const BoundSignal* const known = signal(each.quark());
        if (!known) {
            lacking.push_back(each);
            continue;
        }
        check_same_signal(*known, storage_, *each.signal, text_of(each.interface));
        if (each.first || each.last || each.signal->accumulator)
            fail(TN_ALREADY_EXISTS,
                 "{} has a signal {} already, which cannot gain the interface's default handler or "
                 "accumulator now; list the interface in the type's description",
                 definition().name, each.name());
    }
    return lacking;
}

void Members::add_class_handlers() {
    add_handlers(definition().first_handlers, &BoundSignal::first);
    add_handlers(definition().last_handlers, &BoundSignal::last);
}

void Members::add_handlers(const std::vector<Method>& handlers,
                           const ClassHandler* BoundSignal::* stage) {
    const bool are_defaults = definition().is_interface();
    for (const Method& handler : handlers) {
        BoundSignal* const handled = find_keyed(signal_index_, handler.name);
        if (!handled) no_signal(text_of(handler.name));
        if (handler.name == immortal<const BuiltInSignals>().destroyed.name)
            fail(TN_INVALID_ARGUMENT, "{} takes no class handler; use a destructor",
                 handled->name());
        if (&handler.callable.shape() != handled->signal->shape)
            fail(TN_MISMATCH, "signal {} is {}, and its handler {}", handled->name(),
                 handled->signal->shape->name, handler.callable.shape().name);
        handled->*stage = &handlers_.emplace_back(
            ClassHandler{handler.callable, are_defaults ? tn_table::no_level : level(),
                         handled->*stage, are_defaults ? handled->interface : 0});
    }
}

std::vector<const Members::BoundSignal*> Members::signals() const {
    std::vector<const BoundSignal*> all;
    all.reserve(signals_.size());
    for (const BoundSignal& each : signals_) all.push_back(&each);
    for (const BoundTable* added = last_table_; added; added = added->earlier)
        for (const BoundSignal& each : added->signals) all.push_back(&each);
    return all;
}

bool Members::has_class_handlers() const noexcept {
    const auto is_handled = [](const BoundSignal& each) { return each.first || each.last; };
    for (const BoundTable* added = last_table_; added; added = added->earlier)
        if (std::ranges::any_of(added->signals, is_handled)) return true;
    return std::ranges::any_of(signals_, is_handled);
}

void Members::no_signal(std::string_view wanted) const {
    std::vector<std::string_view> names;
    for (const BoundSignal* each : signals()) names.emplace_back(each->name());
    fail(TN_NOT_FOUND, "{} has no signal {}{}", definition().name, wanted, suggest(wanted, names));
}

} // namespace tenon::core
