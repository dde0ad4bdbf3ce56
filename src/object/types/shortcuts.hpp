// The short way to a class's members. A dynamic call is a few dozen instructions, and a look-up in
// the general tables would be a third of them.
#pragma once

#include <cstdint>
#include <vector>

#include <tenon/member.h>
#include <tenon/quark.h>

#include "base/limits.hpp"
#include "object/values/shape.hpp"

namespace tenon::core {

// A method, a getter or a signal that needs no special care.
struct Shortcut {
    static constexpr std::uint64_t key_for(tn_quark name, std::size_t arity) noexcept {
        return std::uint64_t{name} << 32 ^ arity;
    }

    std::uint64_t key = UINT64_MAX;
    const Shape::Sieve* sieves = nullptr;
    tn_invoker invoke = nullptr;
    tn_fn call = nullptr;
    std::ptrdiff_t offset = 0;
    const void* member = nullptr;
};

// Direct-mapped, so it may lack a member: callers then take the general way. It borrows its
// entries.
class Shortcuts {
public:
    Shortcuts() = default;

    // Spreads `entries` out in place.
    explicit Shortcuts(std::vector<Shortcut>& entries);

    // Null too unless the arguments can be passed as they are.
    TN_INLINE const Shortcut* find(tn_quark name, const tn_value* arguments,
                                   std::size_t count) const noexcept {
        const Shortcut& found = entries_[name & mask_];
        if (TN_UNLIKELY(found.key != Shortcut::key_for(name, count) || count > limits::arguments))
            return nullptr;
        return TN_LIKELY(pass(found.sieves, arguments, count)) ? &found : nullptr;
    }

    TN_INLINE static bool pass(const Shape::Sieve* sieves, const tn_value* arguments,
                               std::size_t count) noexcept {
        if (count == 0) return true;
        if (TN_UNLIKELY(!arguments || !sieves[0].passes(arguments[0]))) return false;
        if (count == 1) return true;
        if (TN_UNLIKELY(!sieves[1].passes(arguments[1]))) return false;
        for (std::size_t i = 2; TN_UNLIKELY(i < count); ++i)
            if (!sieves[i].passes(arguments[i])) return false;
        return true;
    }

private:
    static constexpr Shortcut none{};

    const Shortcut* entries_ = &none;
    tn_quark mask_ = 0;
};

struct ClassShortcuts {
    Shortcuts methods;
    Shortcuts getters;
    Shortcuts signals;
};

} // namespace tenon::core
