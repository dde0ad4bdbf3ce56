// Lists the name and the operand types of each IR operation, and classifies the operations.
#pragma once

#include <string_view>

#include "jit/ir/program.hpp"

namespace tenon::jit {

// `operands` has one letter for each operand, in upper case for the destination:
//   t  i32 or i64; every t of an operation has the same type
//   u  any type; every u of an operation has the same type
//   v  any type that has the size of u
//   n  i32 or i64     q  i64         p  ptr              w  i128
//   c  a condition    l  a label     o  a constant i32
struct OpcodeInfo {
    std::string_view name;
    std::string_view operands;
};

// clang-format off
inline constexpr OpcodeInfo opcodes[] = {
    {"move", "Uu"},
    {"add", "Ttt"}, {"sub", "Ttt"}, {"mul", "Ttt"}, {"mul_high", "Ttt"}, {"mul_high_u", "Ttt"},
    {"div", "Ttt"}, {"div_u", "Ttt"}, {"rem", "Ttt"}, {"rem_u", "Ttt"},
    {"and", "Ttt"}, {"or", "Ttt"}, {"xor", "Ttt"},
    {"shl", "Ttt"}, {"shr", "Ttt"}, {"sar", "Ttt"}, {"rotl", "Ttt"}, {"rotr", "Ttt"},
    {"neg", "Tt"}, {"not", "Tt"},
    {"extend_i8", "Tn"}, {"extend_u8", "Tn"}, {"extend_i16", "Tn"}, {"extend_u16", "Tn"},
    {"extend_i32", "Tn"}, {"extend_u32", "Tn"},
    {"bitcast", "Uv"}, {"advance", "Ppq"}, {"pair", "Wqq"}, {"low", "Qw"}, {"high", "Qw"},
    {"compare", "Nctt"}, {"select", "Ucttuu"},
    {"load_i8", "Tpqo"}, {"load_u8", "Tpqo"}, {"load_i16", "Tpqo"}, {"load_u16", "Tpqo"},
    {"load_i32", "Tpqo"}, {"load_u32", "Tpqo"}, {"load", "Upqo"},
    {"store_8", "npqo"}, {"store_16", "npqo"}, {"store_32", "npqo"}, {"store", "upqo"},
    {"label", "l"}, {"jump", "l"}, {"branch", "cttl"}, {"exit", "q"}, {"chain", "q"},
    {"call", ""}, {"fetch", "U"}, {"flush", "u"}};
// clang-format on
static_assert(std::size(opcodes) == op_flush + 1);

constexpr bool is_load(Opcode code) noexcept { return code >= TN_OP_LOAD_I8 && code <= TN_OP_LOAD; }
constexpr bool is_store(Opcode code) noexcept {
    return code >= TN_OP_STORE_8 && code <= TN_OP_STORE;
}

// Returns the number of bytes that a load or a store accesses.
constexpr std::size_t bytes_moved(Opcode code) noexcept {
    return std::size_t{1} << (is_load(code) ? (code - TN_OP_LOAD_I8) / 2 : code - TN_OP_STORE_8);
}

// Returns true if the operation's result depends only on its inputs.
constexpr bool is_computation(Opcode code) noexcept { return code <= TN_OP_SELECT; }

constexpr bool is_commutative(Opcode code) noexcept {
    return code == TN_OP_ADD || (code >= TN_OP_MUL && code <= TN_OP_MUL_HIGH_U) ||
           (code >= TN_OP_AND && code <= TN_OP_XOR);
}

constexpr bool is_shift(Opcode code) noexcept { return code >= TN_OP_SHL && code <= TN_OP_ROTR; }

constexpr tn_condition opposite(tn_condition condition) noexcept {
    return static_cast<tn_condition>(condition ^ 1);
}

} // namespace tenon::jit
