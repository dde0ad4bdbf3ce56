// Decides, from two shapes alone, whether values of one can become values of the other, and which
// fields, enumerators and alternatives correspond.
#pragma once

#include <atomic>

#include "value/shape.hpp"

namespace tenon::core {

// Why a value is converted, which decides what may differ.
enum class Rules : std::uint8_t {
    // For a call between binaries. A field that only one side has must be optional there.
    Call,
    // For a value that a user gives. It is like Call, but any number or container will do if the
    // value fits.
    Dynamic,
    // For an object's state. A new field keeps its initialiser, a field may be lost only if it is
    // declared as dropped, and numbers and containers may change if the value fits.
    State
};

// Pairs the labels of two structs or records, two enums or two variants.
struct Matching {
    static constexpr std::uint32_t none = UINT32_MAX;

    Matching(std::size_t key, const Shape& source, const Shape& target) noexcept
        : hash(key), from(source), to(target) {}

    // Returns the matching, which is made once and never freed.
    static const Matching& of(const Shape& from, const Shape& to);

    // Fails, naming the field, if the rules forbid losing a field of `from` or leaving one of `to`
    // unset.
    void check_fields(Rules rules) const {
        if (rules == Rules::State ? lost != none : lost_and_required != none || missing != none)
            refuse(rules);
    }

    std::size_t hash;
    const Shape& from;
    const Shape& to;
    std::vector<std::uint32_t> targets; // For each label of `from`, its index in `to`.
    std::vector<std::uint32_t> sources; // For each label of `to`, its index in `from`.

    // The first field of `from` that `to` neither has nor declares as dropped, the first such field
    // that is not optional, and the first field of `to` that `from` lacks and is not optional.
    std::uint32_t lost = none;
    std::uint32_t lost_and_required = none;
    std::uint32_t missing = none;

    // For two calls, is_callable_as() sets this once it has found that they fit.
    mutable std::atomic<bool> is_callable = false;

private:
    [[noreturn]] void refuse(Rules rules) const;
};

// Fails with TN_MISMATCH, naming the field, unless the rules let values of `from` become values of
// `to`. A particular value may still fail to fit. If both shapes are calls, `from` is the callee's
// and `to` is the caller's.
void check_convertible(const Shape& from, const Shape& to, Rules rules);

// Says how two shapes that check_convertible() accepts differ, as in "Track gains speed".
std::string describe_conversion(const Shape& from, const Shape& to, Rules rules);

// Returns what check_convertible() would fail with, or an empty string.
std::string why_not_convertible(const Shape& from, const Shape& to, Rules rules);

// Returns whether code of the signature `callee` can serve a caller that expects `caller`.
bool is_callable_as(const Shape& callee, const Shape& caller);

// Returns true if the parameter is `any`, and the argument is something that `any` can hold.
bool is_taken_as_any(const Shape& argument, const Shape& parameter) noexcept;

} // namespace tenon::core
