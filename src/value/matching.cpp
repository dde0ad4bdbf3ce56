#include "value/matching.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "base/counted.hpp"
#include "base/mutex.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;
constexpr std::uint32_t none = Matching::none;

struct Matchings {
    Mutex mutex;
    std::deque<Matching> all TENON_GUARDED_BY(mutex);
    HashIndex<const Matching> index; // It is written under the mutex, and read without it.
};

class LabelPairs {
public:
    LabelPairs(const Shape& from, const Shape& to)
        : targets(from.labels.size(), none), sources(to.labels.size(), none) {
        const Indices in_from = indices_of(from);
        const Indices in_to = indices_of(to);
        // Renamed fields go first, since another field may have taken over the old name.
        for (const auto& [name, i] : in_to)
            if (!in_from.contains(name)) pair(find(in_from, to.labels[i].old_name), i);
        for (const auto& [name, i] : in_from)
            if (!in_to.contains(name)) pair(i, find(in_to, from.labels[i].old_name));
        if (from.form == Form::Variant) {
            pair_alternatives(from, to, in_to);
            pair_changed_alternatives(from, to);
        } else {
            for (const auto& [name, i] : in_from) pair(i, find(in_to, name));
        }
    }

    std::vector<std::uint32_t> targets;
    std::vector<std::uint32_t> sources;

private:
    using Indices = std::map<std::string_view, std::uint32_t>;

    static Indices indices_of(const Shape& shape) {
        Indices indices;
        for (std::uint32_t i = 0; i < shape.labels.size(); ++i)
            indices.emplace(shape.labels[i].name, i);
        return indices;
    }

    static std::uint32_t find(const Indices& indices, std::string_view name) {
        const auto found = indices.find(name);
        return found == indices.end() ? none : found->second;
    }

    void pair(std::uint32_t source, std::uint32_t target) {
        if (source == none || target == none || targets[source] != none || sources[target] != none)
            return;
        targets[source] = target;
        sources[target] = source;
    }

    // Alternatives that only their positions tell apart are paired if each side has as many.
    void pair_alternatives(const Shape& from, const Shape& to, const Indices& in_to) {
        std::map<std::string, int> surplus;
        for (const Shape* each : from.parts) ++surplus[each->brief()];
        for (const Shape* each : to.parts) --surplus[each->brief()];
        for (std::uint32_t i = 0; i < from.labels.size(); ++i)
            if (from.subject == "expected" || from.labels[i].value != 0 ||
                surplus[from.part(i).brief()] == 0)
                pair(i, find(in_to, from.labels[i].name));
    }

    // An alternative without a name of its own is named after its type, so widening it renames it.
    // It is paired if each side has exactly one such alternative of that kind left over.
    void pair_changed_alternatives(const Shape& from, const Shape& to) {
        const auto left_over = [](const Shape& shape, const std::vector<std::uint32_t>& partners) {
            std::map<Form, std::uint32_t> found;
            for (std::uint32_t i = 0; i < partners.size(); ++i) {
                const Shape& part = shape.part(i);
                if (partners[i] != none || part.has_fields() || part.form == Form::Enum ||
                    shape.labels[i].value != 0)
                    continue;
                const auto [entry, is_new] =
                    found.emplace(part.is_sequence() ? Form::List : part.form, i);
                if (!is_new) entry->second = none;
            }
            return found;
        };
        const auto in_to = left_over(to, sources);
        for (const auto& [form, i] : left_over(from, targets))
            if (in_to.contains(form)) pair(i, in_to.at(form));
    }
};

void find_unpaired_fields(Matching& made) noexcept {
    for (auto i = static_cast<std::uint32_t>(made.targets.size()); i-- > 0;) {
        if (made.targets[i] != none ||
            std::ranges::count(made.to.dropped, made.from.labels[i].name) > 0)
            continue;
        made.lost = i;
        if (made.from.part(i).form != Form::Optional) made.lost_and_required = i;
    }
    for (auto i = static_cast<std::uint32_t>(made.sources.size()); i-- > 0;)
        if (made.sources[i] == none && made.to.part(i).form != Form::Optional) made.missing = i;
}

class ShapeComparison {
public:
    void check(const Shape& from, const Shape& to, Rules rules) {
        // A pair that is being compared already is part of a recursive record.
        if (&from == &to || !seen_.emplace(&from, &to, rules).second) return;
        const bool is_strict = rules == Rules::Call;
        if (!is_strict && (from.form == Form::Any || to.form == Form::Any)) return;
        if (!is_strict && (from.form == Form::Optional || to.form == Form::Optional))
            return check(content_of(from), content_of(to), rules);
        if (!has_same_kind(from, to, rules) && (is_strict || !changes_kind(from, to, rules)))
            refuse(from, to);
    }

    // Says how the structs, enums and variants that check() has accepted differ.
    std::vector<std::string> notes;

private:
    void note_differences(const Matching& matching) {
        const bool are_fields = matching.to.has_fields();
        const std::string owner =
            matching.to.form == Form::Variant ? "a variant" : matching.to.subject;
        for (std::size_t i = 0; i < matching.sources.size(); ++i) {
            const std::string& name = matching.to.labels[i].name;
            if (matching.sources[i] == none)
                notes.push_back(fmt::format("{} gains {}", owner, name));
            else if (const std::string& old = matching.from.labels[matching.sources[i]].name;
                     old != name)
                notes.push_back(fmt::format("{} of {} becomes {}", old, owner, name));
            if (!are_fields || matching.sources[i] == none) continue;
            const std::string before = matching.from.part(matching.sources[i]).brief();
            if (const std::string after = matching.to.part(i).brief(); before != after)
                notes.push_back(
                    fmt::format("{} of {} goes from {} to {}", name, owner, before, after));
        }
        for (std::size_t i = 0; i < matching.targets.size(); ++i)
            if (matching.targets[i] == none)
                notes.push_back(
                    fmt::format("{} loses {}{}", owner, matching.from.labels[i].name,
                                are_fields ? "" : " (the reload fails if a value has it)"));
    }

    static const Shape& content_of(const Shape& shape) noexcept {
        // NOLINTNEXTLINE(*-return-const-ref-from-parameter): no shape is a temporary.
        return shape.form == Form::Optional ? shape.part() : shape;
    }

    [[noreturn]] static void refuse(const Shape& from, const Shape& to) {
        const bool look_alike = from.brief() == to.brief();
        fail(TN_MISMATCH, "{} cannot become {}", look_alike ? from.name : from.brief(),
             look_alike ? to.name : to.brief());
    }

    // A name that a user has chosen for a struct or an enum must agree. One that Tenon has taken
    // from the C++ type need not, so that the type can be renamed.
    static bool has_same_name(const Shape& from, const Shape& to) noexcept {
        const auto is_chosen = [](const Shape& shape) {
            return shape.form != Form::Record && !shape.is_open;
        };
        return !is_chosen(from) || !is_chosen(to) || from.subject == to.subject;
    }

    // Returns false if the two are different kinds of type. Fails if their parts do not fit.
    bool has_same_kind(const Shape& from, const Shape& to, Rules rules) {
        const bool is_strict = rules == Rules::Call;
        if (from.has_fields() && to.has_fields()) {
            if (has_same_name(from, to)) check_labelled_parts(from, to, rules);
            return has_same_name(from, to);
        }
        // Before ABI 1.1, an enum that no macro described crossed as its integer.
        if ((from.is_open && to.form == Form::Number) || (from.form == Form::Number && to.is_open))
            return !is_strict || from.number == to.number;
        if (from.form != to.form) return false;
        switch (from.form) {
        case Form::Number: return !is_strict;
        case Form::Enum: note_differences(Matching::of(from, to)); return has_same_name(from, to);
        case Form::Duration:
        case Form::Time: return from.subject == to.subject;
        case Form::Ref: return !is_strict;
        case Form::Box:
        case Form::Handle:
        case Form::Buffer: return false;
        case Form::Variant: check_labelled_parts(from, to, rules); return true;
        case Form::Call: return check_call(from, to);
        default: break;
        }
        if (from.parts.size() != to.parts.size() || from.length != to.length) return false;
        for (std::size_t i = 0; i < from.parts.size(); ++i) check(from.part(i), to.part(i), rules);
        return true;
    }

    // Returns whether a value may move to another kind of type, such as another container.
    bool changes_kind(const Shape& from, const Shape& to, Rules rules) {
        const auto holds_pairs = [](const Shape& shape) {
            return shape.is_sequence() && shape.part().form == Form::Tuple &&
                   shape.part().parts.size() == 2;
        };
        if (from.is_sequence() && to.is_sequence() && from.form != to.form) {
            check(from.part(), to.part(), rules);
        } else if (from.form == Form::Map ? holds_pairs(to)
                                          : to.form == Form::Map && holds_pairs(from)) {
            for (std::size_t i = 0; i < 2; ++i)
                check((from.form == Form::Map ? from : from.part()).part(i),
                      (to.form == Form::Map ? to : to.part()).part(i), rules);
        } else if (to.form == Form::Variant && to.index_of(from.brief()) < to.parts.size()) {
            check(from, to.part(to.index_of(from.brief())), rules);
        } else {
            return (from.form == Form::Enum && to.form == Form::Number) ||
                   (from.form == Form::Number && to.form == Form::Enum) ||
                   (to.subject == "expected" && to.form == Form::Variant && &to.part() == &from);
        }
        return true;
    }

    void check_labelled_parts(const Shape& from, const Shape& to, Rules rules) {
        const Matching& matching = Matching::of(from, to);
        if (from.has_fields()) matching.check_fields(rules);
        note_differences(matching);
        for (std::size_t i = 0; i < from.parts.size(); ++i)
            if (matching.targets[i] != none)
                explain(
                    [&] {
                        return (from.has_fields() ? "field " : "alternative ") +
                               from.labels[i].name;
                    },
                    [&] { check(from.part(i), to.part(matching.targets[i]), rules); });
    }

    bool check_call(const Shape& callee, const Shape& caller) {
        if (callee.arity != caller.arity) return false;
        explain([] { return "the result"; },
                [&] { check(callee.part(), caller.part(), Rules::Call); });
        for (std::size_t i = 1; i <= callee.arity; ++i)
            if (!is_taken_as_any(caller.part(i), callee.part(i)))
                explain([&] { return fmt::format("argument {}", i); },
                        [&] { check(caller.part(i), callee.part(i), Rules::Call); });
        return true;
    }

    std::set<std::tuple<const Shape*, const Shape*, Rules>> seen_;
};

} // namespace

const Matching& Matching::of(const Shape& from, const Shape& to) {
    Matchings& matchings = immortal<Matchings>();
    const std::size_t hash = from.hash * 31 + to.hash;
    const auto is_it = [&](const Matching& each) { return &each.from == &from && &each.to == &to; };
    if (const Matching* const known = matchings.index.find(hash, is_it)) return *known;

    LabelPairs pairs(from, to);
    const Lock lock(matchings.mutex);
    if (const Matching* const known = matchings.index.find(hash, is_it)) return *known;
    matchings.index.make_room_for(1);
    Matching& made = matchings.all.emplace_back(hash, from, to);
    made.targets = std::move(pairs.targets);
    made.sources = std::move(pairs.sources);
    if (from.has_fields()) find_unpaired_fields(made);
    matchings.index.insert(made);
    return made;
}

void Matching::refuse(Rules rules) const {
    if (rules == Rules::State)
        fail(TN_MISMATCH,
             "the field {0} of {1} is gone, so its value would be lost; add TENON_DROPPED({0}) or "
             "TENON_RENAMED({0}, new_name) to a TENON_STATE in {2}",
             from.labels[lost].name, from.subject, to.subject);
    const bool is_missing = missing != none;
    fail(TN_MISMATCH, "only the {}'s {} has the field {}, and it is not optional",
         is_missing ? "receiver" : "sender", is_missing ? to.subject : from.subject,
         is_missing ? to.labels[missing].name : from.labels[lost_and_required].name);
}

void check_convertible(const Shape& from, const Shape& to, Rules rules) {
    ShapeComparison().check(from, to, rules);
}

std::string describe_conversion(const Shape& from, const Shape& to, Rules rules) {
    ShapeComparison comparison;
    comparison.check(from, to, rules);
    if (from.brief() != to.brief())
        comparison.notes.insert(comparison.notes.begin(),
                                fmt::format("from {} to {}", from.brief(), to.brief()));
    if (comparison.notes.empty()) return "the order or the types inside it change";
    return fmt::to_string(fmt::join(comparison.notes, ", "));
}

std::string why_not_convertible(const Shape& from, const Shape& to, Rules rules) {
    try {
        check_convertible(from, to, rules);
        return {};
    } catch (const Failure& failure) {
        if (failure.error().code != TN_MISMATCH) throw;
        return failure.what();
    }
}

bool is_taken_as_any(const Shape& argument, const Shape& parameter) noexcept {
    return parameter.form == Form::Any && argument.form != Form::Buffer &&
           argument.form != Form::Handle;
}

bool is_callable_as(const Shape& callee, const Shape& caller) {
    if (&callee == &caller) return true;
    const Matching& matching = Matching::of(callee, caller);
    if (!matching.is_callable && why_not_convertible(callee, caller, Rules::Call).empty())
        matching.is_callable = true;
    return matching.is_callable;
}

} // namespace tenon::core
