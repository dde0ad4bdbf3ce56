// Building a block of intermediate representation (IR) for a code cache to compile. These functions
// are in libtenon-jit. Only one thread at a time may use a tn_ir.
#pragma once

#include <tenon/helper.h>

TN_BEGIN_C

typedef struct tn_code_cache tn_code_cache;
typedef struct tn_ir tn_ir;

typedef enum tn_operand_kind {
    TN_OPERAND_CONSTANT = 1,
    TN_OPERAND_ENV = 2,
    TN_OPERAND_GLOBAL = 3,
    TN_OPERAND_TEMP = 4,
    TN_OPERAND_LABEL = 5,
    TN_OPERAND_CONDITION = 6,
    TN_OPERAND_MAX = 0x7fffffff
} tn_operand_kind;

// An operand of an IR operation. Create operands only with the functions of this API. The IR's
// types are i32, i64, ptr, i128, f32 and f64. Integers have no sign, so u32 means i32 and u64 means
// i64.
typedef struct tn_operand {
    uint16_t kind;
    uint16_t type; // A tn_scalar.
    uint32_t index;
    uint64_t bits;
} tn_operand;

typedef enum tn_condition {
    TN_EQ = 0,
    TN_NE = 1,
    TN_LT = 2, // LT, GE, LE and GT compare signed integers.
    TN_GE = 3,
    TN_LE = 4,
    TN_GT = 5,
    TN_LTU = 6, // LTU, GEU, LEU and GTU compare unsigned integers.
    TN_GEU = 7,
    TN_LEU = 8,
    TN_GTU = 9,
    TN_CONDITION_MAX = 0x7fffffff
} tn_condition;

// The IR's operations. A list such as "d, a, b" at the start of a comment gives the operation's
// operands, in order. An operation without such a list takes the same operands as the one above it.
// `d` is the destination, a temporary or a global. Unless stated otherwise, d, a and b are all i32
// or all i64. No result is undefined, and overflow wraps around.
typedef enum tn_op {
    TN_OP_MOVE = 0, // d, a. Both have the same type, which may be any type.

    TN_OP_ADD = 1, // d, a, b
    TN_OP_SUB = 2,
    TN_OP_MUL = 3,
    TN_OP_MUL_HIGH = 4, // Gives the upper half of the double-width product.
    TN_OP_MUL_HIGH_U = 5,
    // Rounds towards zero. a / 0 gives all bits set, and the lowest integer / -1 gives itself.
    TN_OP_DIV = 6,
    TN_OP_DIV_U = 7,
    TN_OP_REM = 8, // The remainder has the sign of a. a % 0 is a, and the lowest integer % -1 is 0.
    TN_OP_REM_U = 9,
    TN_OP_AND = 10,
    TN_OP_OR = 11,
    TN_OP_XOR = 12,
    TN_OP_SHL = 13, // Shifts and rotations take the count b modulo the width.
    TN_OP_SHR = 14,
    TN_OP_SAR = 15,
    TN_OP_ROTL = 16,
    TN_OP_ROTR = 17,

    TN_OP_NEG = 18, // d, a
    TN_OP_NOT = 19,

    // d, a, each i32 or i64. Sets d to the low 8, 16 or 32 bits of a, sign-extended by the _I
    // operations and zero-extended by the _U operations.
    TN_OP_EXTEND_I8 = 20,
    TN_OP_EXTEND_U8 = 21,
    TN_OP_EXTEND_I16 = 22,
    TN_OP_EXTEND_U16 = 23,
    TN_OP_EXTEND_I32 = 24,
    TN_OP_EXTEND_U32 = 25,

    TN_OP_BITCAST = 26, // d, a. Their types may differ, but must have the same size.
    TN_OP_ADVANCE = 27, // d: ptr, a: ptr, bytes: i64. Sets d to a + bytes.
    TN_OP_PAIR = 28,    // d: i128, low: i64, high: i64. Joins two halves into d.
    TN_OP_LOW = 29,     // d: i64, a: i128. LOW and HIGH set d to that half of a.
    TN_OP_HIGH = 30,

    TN_OP_COMPARE = 31, // d, condition, a, b. Sets d, which is i32 or i64, to 1 or 0.
    TN_OP_SELECT = 32,  // d, condition, a, b, value if true, value if false. d may have any type.

    // Loads and stores access base + index + offset, in the host's byte order. The address need not
    // be aligned. It must be valid, and must not be the address of a global.
    TN_OP_LOAD_I8 = 33, // d, base: ptr, index: i64, offset: a constant i32
    TN_OP_LOAD_U8 = 34,
    TN_OP_LOAD_I16 = 35,
    TN_OP_LOAD_U16 = 36,
    TN_OP_LOAD_I32 = 37,
    TN_OP_LOAD_U32 = 38,
    TN_OP_LOAD = 39,    // Loads the full width of d, which may have any type.
    TN_OP_STORE_8 = 40, // a, base, index, offset. Stores the low bits of a.
    TN_OP_STORE_16 = 41,
    TN_OP_STORE_32 = 42,
    TN_OP_STORE = 43, // Stores the full width of a, which may have any type.

    TN_OP_LABEL = 44,  // label. Places the label at this point of the block.
    TN_OP_JUMP = 45,   // label
    TN_OP_BRANCH = 46, // condition, a, b, label. Jumps if the condition holds for a and b.
    TN_OP_EXIT = 47,   // value: i64. Ends the run.
    TN_OP_CHAIN = 48,  // key: i64. Continues in the cache's block with that key.

    TN_OP_MAX = 0x7fffffff
} tn_op;

// Returns a constant operand. For a float, pass its bit pattern. For an i128, `bits` is
// sign-extended.
TN_INLINE tn_operand tn_ir_constant(tn_scalar type, uint64_t bits) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_CONSTANT, (uint16_t)type, 0, bits};
    return operand;
}

// Returns the operand for the `env` pointer given to tn_code_cache_run. It cannot be a destination.
TN_INLINE tn_operand tn_ir_env(void) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_ENV, TN_SCALAR_PTR, 0, 0};
    return operand;
}

TN_INLINE tn_operand tn_ir_condition(tn_condition condition) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_CONDITION, TN_SCALAR_VOID, (uint32_t)condition, 0};
    return operand;
}

// Creates an empty block for `cache`; free it with tn_ir_free. The block may outlive the cache, and
// keeps no plugin mapped.
TN_API tn_status tn_ir_new(tn_code_cache* cache, tn_ir** ir, tn_error** error) TN_NOEXCEPT;
TN_API void tn_ir_free(tn_ir* ir) TN_NOEXCEPT; // Ignores null.

// Empties `ir` so that it can hold the next block. Its old temporaries and labels become invalid,
// and using them is an error.
TN_API void tn_ir_clear(tn_ir* ir) TN_NOEXCEPT;

// If `error` is null, tn_ir_temp, tn_ir_label, tn_ir_emit and tn_ir_call record a failure in `ir`,
// and tn_code_cache_compile returns it later. You then need to check only the result of
// tn_code_cache_compile.

// Creates a temporary: a variable that is zero when the block starts, and keeps its value across
// calls of helpers.
TN_API tn_status tn_ir_temp(tn_ir* ir, tn_scalar type, tn_operand* temp,
                            tn_error** error) TN_NOEXCEPT;

// A flag for tn_ir_label: the code from this label to the next seldom runs, so it is placed away
// from the hot code.
#define TN_LABEL_COLD 1u
TN_API tn_status tn_ir_label(tn_ir* ir, uint32_t flags, tn_operand* label,
                             tn_error** error) TN_NOEXCEPT;

// Appends one operation. An error's message gives the operation's position, counted from 1.
TN_API tn_status tn_ir_emit(tn_ir* ir, tn_op op, const tn_operand* operands, size_t count,
                            tn_error** error) TN_NOEXCEPT;

// Appends a call of `helper`. The operands are the destination, unless the result is void, followed
// by the arguments.
TN_API tn_status tn_ir_call(tn_ir* ir, tn_helper* helper, const tn_operand* operands, size_t count,
                            tn_error** error) TN_NOEXCEPT;

// Gives a readable listing of the block, as an owned string. If `compiled` is true, it shows the
// block as the cache would run it, rather than as it was written.
TN_API tn_status tn_ir_dump(const tn_ir* ir, bool compiled, tn_value* text,
                            tn_error** error) TN_NOEXCEPT;

// For C only: expands to an array of operands and its length.
//
//     tn_ir_emit(ir, TN_OP_NEG, TN_OPERANDS(d, a), NULL);
#define TN_OPERANDS(...)               \
    (const tn_operand[]){__VA_ARGS__}, \
        sizeof((const tn_operand[]){__VA_ARGS__}) / sizeof(tn_operand)

TN_END_C
