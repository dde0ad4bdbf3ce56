// Where the arguments of a call go.
#pragma once

#include <cstdint>

#include <vector>

#include <tenon/scalar.h>

namespace tenon::jit {

struct Convention {
    std::uint32_t integer_registers;
    std::uint32_t float_registers;
    std::uint32_t pair_alignment; // Of an i128 on the stack, which is never split.
    bool extends_integers;        // From 32 bits to 64.
};

// The psABI leaves the upper half of a 32-bit argument undefined. Extending it costs nothing.
inline constexpr Convention system_v = {6, 8, 16, true};

struct CallLayout {
    enum class Place : std::uint8_t { Integer, Float, Stack };
    enum class Size : std::uint8_t { Wide, Narrow, SignExtended, ZeroExtended };

    // An argument, or half of an i128.
    struct Word {
        Place place;
        std::uint32_t index; // Among such registers, or in bytes.
        Size size;
        bool operator==(const Word&) const = default;
    };

    CallLayout(const Convention& convention, const tn_prototype& prototype) {
        std::uint32_t integers = 0;
        for (std::size_t at = 0; at < prototype.count; ++at) {
            const tn_scalar type = prototype.arguments[at];
            if (at > 0 && at == prototype.gap) ++integers;
            const bool is_float = type == TN_SCALAR_F32 || type == TN_SCALAR_F64;
            const std::uint32_t count = type == TN_SCALAR_I128 ? 2 : 1;
            std::uint32_t& used = is_float ? floats : integers;
            const bool fits = used + count <= (is_float ? convention.float_registers
                                                        : convention.integer_registers);
            if (!fits && count == 2) stack_bytes += -stack_bytes % convention.pair_alignment;
            for (std::uint32_t i = 0; i < count; ++i) {
                words.push_back({!fits      ? Place::Stack
                                 : is_float ? Place::Float
                                            : Place::Integer,
                                 fits ? used++ : stack_bytes, size_for(convention, type)});
                if (!fits) stack_bytes += 8;
            }
        }
    }

    std::vector<Word> words;
    std::uint32_t floats = 0; // Registers, which a variadic function is told.
    std::uint32_t stack_bytes = 0;

private:
    static Size size_for(const Convention& convention, tn_scalar type) noexcept {
        if (type == TN_SCALAR_F32) return Size::Narrow;
        if (type != TN_SCALAR_I32 && type != TN_SCALAR_U32) return Size::Wide;
        if (!convention.extends_integers) return Size::Narrow;
        return type == TN_SCALAR_I32 ? Size::SignExtended : Size::ZeroExtended;
    }
};

} // namespace tenon::jit
