// Computes the results of arithmetic and comparison operations. The interpreter and constant
// folding both use these functions, so they always agree.
#pragma once

#include <bit>
#include <type_traits>

#include "jit/ir/program.hpp"

namespace tenon::jit {

template <class U> TN_INLINE bool holds_as(tn_condition condition, U a, U b) noexcept {
    using S = std::make_signed_t<U>;
    switch (condition) {
    case TN_EQ: return a == b;
    case TN_NE: return a != b;
    case TN_LT: return static_cast<S>(a) < static_cast<S>(b);
    case TN_GE: return static_cast<S>(a) >= static_cast<S>(b);
    case TN_LE: return static_cast<S>(a) <= static_cast<S>(b);
    case TN_GT: return static_cast<S>(a) > static_cast<S>(b);
    case TN_LTU: return a < b;
    case TN_GEU: return a >= b;
    case TN_LEU: return a <= b;
    default: return a > b;
    }
}

TN_INLINE bool holds(const Op& op, std::uint64_t a, std::uint64_t b) noexcept {
    return op.compares_wide ? holds_as(op.condition, a, b)
                            : holds_as(op.condition, static_cast<std::uint32_t>(a),
                                       static_cast<std::uint32_t>(b));
}

template <class U> U divide(Opcode code, U a, U b) noexcept {
    using S = std::make_signed_t<U>;
    const bool wants_remainder = code >= TN_OP_REM;
    if (b == 0) return wants_remainder ? a : ~U();
    if (code == TN_OP_DIV_U || code == TN_OP_REM_U) return wants_remainder ? a % b : a / b;
    if (b == ~U()) return wants_remainder ? 0 : 0 - a;
    return static_cast<U>(wants_remainder ? static_cast<S>(a) % static_cast<S>(b)
                                          : static_cast<S>(a) / static_cast<S>(b));
}

template <class U> TN_INLINE U compute_as(Opcode code, U a, U b) noexcept {
    using S = std::make_signed_t<U>;
    __extension__ using Product = __int128;
    __extension__ using UnsignedProduct = unsigned __int128;
    constexpr int width = 8 * sizeof(U);
    const auto count = static_cast<int>(b % width);
    switch (code) {
    case TN_OP_ADD: return a + b;
    case TN_OP_SUB: return a - b;
    case TN_OP_MUL: return a * b;
    case TN_OP_MUL_HIGH:
        return static_cast<U>(Product{static_cast<S>(a)} * static_cast<S>(b) >> width);
    case TN_OP_MUL_HIGH_U: return static_cast<U>(UnsignedProduct{a} * b >> width);
    case TN_OP_DIV:
    case TN_OP_DIV_U:
    case TN_OP_REM:
    case TN_OP_REM_U: return divide(code, a, b);
    case TN_OP_AND: return a & b;
    case TN_OP_OR: return a | b;
    case TN_OP_XOR: return a ^ b;
    case TN_OP_SHL: return a << count;
    case TN_OP_SHR: return a >> count;
    case TN_OP_SAR: return static_cast<U>(static_cast<S>(a) >> count);
    case TN_OP_ROTL: return std::rotl(a, count);
    case TN_OP_ROTR: return std::rotr(a, count);
    case TN_OP_NEG: return 0 - a;
    case TN_OP_NOT: return ~a;
    case TN_OP_EXTEND_I8: return static_cast<U>(static_cast<std::int8_t>(a));
    case TN_OP_EXTEND_U8: return static_cast<std::uint8_t>(a);
    case TN_OP_EXTEND_I16: return static_cast<U>(static_cast<std::int16_t>(a));
    case TN_OP_EXTEND_U16: return static_cast<std::uint16_t>(a);
    case TN_OP_EXTEND_I32: return static_cast<U>(static_cast<std::int32_t>(a));
    case TN_OP_EXTEND_U32: return static_cast<std::uint32_t>(a);
    default: return a;
    }
}

// Returns the result of the operation `code` on `a` and `b`, in 64 bits if `is_wide` and otherwise
// in 32. `code` must be a move, arithmetic or an extension: at most TN_OP_EXTEND_U32.
TN_INLINE std::uint64_t compute(Opcode code, bool is_wide, std::uint64_t a,
                                std::uint64_t b) noexcept {
    return is_wide ? compute_as(code, a, b)
                   : compute_as(code, static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b));
}

} // namespace tenon::jit
