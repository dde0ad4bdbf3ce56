#include "reload/shared_enums.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tenon::core {
namespace {

// Maps each enum of a plugin to whether a call passes it, which one in a state alone need not.
using EnumUses = std::map<const Shape*, bool>;

void add_enums(const Shape& shape, bool is_passed, std::set<const Shape*>& seen, EnumUses& found) {
    if (!seen.insert(&shape).second) return;
    if (shape.form == Shape::Form::Enum) found[&shape] |= is_passed;
    for (const Shape* each : shape.parts) add_enums(*each, is_passed, seen, found);
}

EnumUses enums_in(const Manifest::Notes& notes) {
    EnumUses found;
    std::set<const Shape*> seen;
    const Definitions types = Manifest::parse(notes, "").types;
    const auto add_methods = [&](const std::vector<Method>& methods) {
        for (const Method& each : methods) add_enums(each.callable.shape(), true, seen, found);
    };
    for (const auto& type : types) {
        add_methods(type->own_methods);
        for (const Implementation& each : type->implementations) add_methods(each.methods);
        for (const Signal& each : type->signals) add_enums(*each.shape, true, seen, found);
    }
    for (const auto& type : types)
        for (const DataMember& each : type->data_members)
            if (each.shape) add_enums(*each.shape, false, seen, found);
    return found;
}

EnumUses enums_of_loaded(const tn_plugin& plugin) {
    const SharedPtr<Generation> code = plugin.current();
    return code ? enums_in({code->image().manifest.text}) : EnumUses();
}

// Returns true if `next` has an enum of the same name as `old`, with other names for its values.
bool changes_enumerators(const Shape& old, const EnumUses& next) {
    return !next.contains(&old) && std::ranges::any_of(next, [&](const auto& each) {
        return each.first->subject == old.subject &&
               !std::ranges::is_permutation(each.first->labels, old.labels, {}, &Shape::Label::name,
                                            &Shape::Label::name);
    });
}

// Returns those of the plugin's enums that its new file changes. The reload itself will say what is
// wrong with a file that cannot be read.
EnumUses changed_enums(const tn_replacement& replacement) {
    EnumUses old = enums_of_loaded(*replacement.plugin);
    EnumUses next;
    if (!old.empty())
        guard(nullptr, [&] {
            const File file = File::open(replacement.path).first;
            next = enums_in(Manifest::notes_of(ElfFile(file)));
        });
    std::erase_if(old, [&](const auto& each) { return !changes_enumerators(*each.first, next); });
    return old;
}

} // namespace

void check_shared_enums(std::span<const tn_replacement> group,
                        std::span<tn_plugin* const> watched) {
    if (watched.empty()) return;
    for (const tn_replacement& each : group) {
        const EnumUses changed = changed_enums(each);
        for (const tn_plugin* other : watched) {
            if (changed.empty() || std::ranges::count(group, other, &tn_replacement::plugin) > 0)
                continue;
            for (const auto& [shape, is_passed] : enums_of_loaded(*other))
                if (changed.contains(shape) && (is_passed || changed.at(shape)))
                    fail(TN_MISMATCH,
                         "cannot reload {} yet: it changes the enumerators of {}, and {} still has "
                         "the old ones; it will be reloaded once that plugin has been rebuilt too",
                         each.plugin->name, shape->subject, other->name);
        }
    }
}

} // namespace tenon::core
