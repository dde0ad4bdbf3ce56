// Works out which register or stack slot each argument of a call goes in.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <tenon/scalar.h>

namespace tenon::jit {

struct Convention {
    std::uint32_t integer_registers;
    std::uint32_t float_registers;
    // An i128 on the stack has this alignment. An i128 is never split between a register and the
    // stack.
    std::uint32_t pair_alignment;
    bool extends_integers; // If this is true, 32-bit integers are extended to 64 bits.
};

// The System V ABI leaves the upper half of a 32-bit argument undefined. Tenon extends the argument
// anyway, since that costs nothing.
inline constexpr Convention system_v = {6, 8, 16, true};

struct CallLayout {
    enum class Place : std::uint8_t { Integer, Float, Stack };
    enum class Size : std::uint8_t { Wide, Narrow, SignExtended, ZeroExtended };

    // Says where one argument, or one half of an i128, goes.
    struct Word {
        Place place;
        // Counts integer registers, float registers or stack bytes, according to `place`.
        std::uint32_t index;
        Size size;
        bool operator==(const Word&) const = default;
    };

    CallLayout(const Convention& convention, const tn_prototype& prototype) {
        for (std::size_t i = 0; i < prototype.count; ++i) {
            if (i > 0 && i == prototype.gap) ++integers;
            add(convention, prototype.arguments[i]);
        }
    }

    std::vector<Word> words;
    std::uint32_t integers = 0;
    // Counts the float registers used, which a variadic callee needs in al.
    std::uint32_t floats = 0;
    std::uint32_t stack_bytes = 0;

private:
    void add(const Convention& convention, tn_scalar type) {
        const bool is_float = type == TN_SCALAR_F32 || type == TN_SCALAR_F64;
        const std::uint32_t count = type == TN_SCALAR_I128 ? 2 : 1;
        std::uint32_t& used = is_float ? floats : integers;
        const bool fits =
            used + count <= (is_float ? convention.float_registers : convention.integer_registers);
        const Place place = !fits ? Place::Stack : is_float ? Place::Float : Place::Integer;
        if (!fits && count == 2) stack_bytes += -stack_bytes % convention.pair_alignment;
        for (std::uint32_t i = 0; i < count; ++i)
            words.push_back({place, fits ? used++ : std::exchange(stack_bytes, stack_bytes + 8),
                             size_for(convention, type)});
    }

    static Size size_for(const Convention& convention, tn_scalar type) noexcept {
        if (type == TN_SCALAR_F32) return Size::Narrow;
        if (type != TN_SCALAR_I32 && type != TN_SCALAR_U32) return Size::Wide;
        if (!convention.extends_integers) return Size::Narrow;
        return type == TN_SCALAR_I32 ? Size::SignExtended : Size::ZeroExtended;
    }
};

} // namespace tenon::jit
