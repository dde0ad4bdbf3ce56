// Writing a block of code, for a code cache to compile. In libtenon-jit. One thread at a time may
// use a tn_ir.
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

// The types of the IR are i32, i64, ptr, i128, f32 and f64. An integer has no sign, so u32 and u64
// mean the first two. Only the functions of this API make operands.
typedef struct tn_operand {
    uint16_t kind;
    uint16_t type; // A tn_scalar.
    uint32_t index;
    uint64_t bits;
} tn_operand;

typedef enum tn_condition {
    TN_EQ = 0,
    TN_NE = 1,
    TN_LT = 2, // Signed,
    TN_GE = 3,
    TN_LE = 4,
    TN_GT = 5,
    TN_LTU = 6, // and unsigned.
    TN_GEU = 7,
    TN_LEU = 8,
    TN_GTU = 9,
    TN_CONDITION_MAX = 0x7fffffff
} tn_condition;

// The comments give the operands. `d` is the destination, a temporary or a global. Unless they say
// otherwise, d, a and b are all i32 or all i64. Every result is defined, and wraps around.
typedef enum tn_op {
    TN_OP_MOVE = 0, // d, a: of any one type

    TN_OP_ADD = 1, // d, a, b
    TN_OP_SUB = 2,
    TN_OP_MUL = 3,
    TN_OP_MUL_HIGH = 4, // The upper half of the product.
    TN_OP_MUL_HIGH_U = 5,
    TN_OP_DIV = 6, // Towards zero. a / 0 is all ones, and MIN / -1 is MIN.
    TN_OP_DIV_U = 7,
    TN_OP_REM = 8, // With the sign of a. a % 0 is a, and MIN % -1 is 0.
    TN_OP_REM_U = 9,
    TN_OP_AND = 10,
    TN_OP_OR = 11,
    TN_OP_XOR = 12,
    TN_OP_SHL = 13, // These five take b modulo the width.
    TN_OP_SHR = 14,
    TN_OP_SAR = 15,
    TN_OP_ROTL = 16,
    TN_OP_ROTR = 17,

    TN_OP_NEG = 18, // d, a
    TN_OP_NOT = 19,

    TN_OP_EXTEND_I8 = 20, // d, a: each of either width. Takes the low bits of a as that type.
    TN_OP_EXTEND_U8 = 21,
    TN_OP_EXTEND_I16 = 22,
    TN_OP_EXTEND_U16 = 23,
    TN_OP_EXTEND_I32 = 24,
    TN_OP_EXTEND_U32 = 25,

    TN_OP_BITCAST = 26, // d, a: of any two types of one size
    TN_OP_ADVANCE = 27, // d: ptr, a: ptr, bytes: i64
    TN_OP_PAIR = 28,    // d: i128, low: i64, high: i64
    TN_OP_LOW = 29,     // d: i64, a: i128
    TN_OP_HIGH = 30,

    TN_OP_COMPARE = 31, // d: of either width, condition, a, b. Gives 1 or 0.
    TN_OP_SELECT = 32,  // d: of any type, condition, a, b, if true, if false

    // The address is base + index + offset, and need not be aligned. It must be valid, and not that
    // of a global. Bytes are in the host's order.
    TN_OP_LOAD_I8 = 33, // d, base: ptr, index: i64, offset: a constant i32
    TN_OP_LOAD_U8 = 34,
    TN_OP_LOAD_I16 = 35,
    TN_OP_LOAD_U16 = 36,
    TN_OP_LOAD_I32 = 37,
    TN_OP_LOAD_U32 = 38,
    TN_OP_LOAD = 39,    // All of d, which is of any type.
    TN_OP_STORE_8 = 40, // a, base, index, offset
    TN_OP_STORE_16 = 41,
    TN_OP_STORE_32 = 42,
    TN_OP_STORE = 43, // All of a, which is of any type.

    TN_OP_LABEL = 44,  // label. Places it here.
    TN_OP_JUMP = 45,   // label
    TN_OP_BRANCH = 46, // condition, a, b, label
    TN_OP_EXIT = 47,   // value: i64. Ends the run.
    TN_OP_CHAIN = 48,  // key: i64. Goes on in the cache's block of that key.

    TN_OP_MAX = 0x7fffffff
} tn_op;

// A float is given by its bits. An i128 is `bits` with the sign extended.
TN_INLINE tn_operand tn_ir_constant(tn_scalar type, uint64_t bits) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_CONSTANT, (uint16_t)type, 0, bits};
    return operand;
}

// The ptr that the code is run with. It cannot be a destination.
TN_INLINE tn_operand tn_ir_env(void) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_ENV, TN_SCALAR_PTR, 0, 0};
    return operand;
}

TN_INLINE tn_operand tn_ir_condition(tn_condition condition) TN_NOEXCEPT {
    const tn_operand operand = {TN_OPERAND_CONDITION, TN_SCALAR_VOID, (uint32_t)condition, 0};
    return operand;
}

// An empty block for that cache, which it may outlive. It keeps no plugin mapped. Free it with
// tn_ir_free.
TN_API tn_status tn_ir_new(tn_code_cache* cache, tn_ir** ir, tn_error** error) TN_NOEXCEPT;
TN_API void tn_ir_free(tn_ir* ir) TN_NOEXCEPT; // Ignores null.

// Empties it for the next block. Its temporaries and labels are refused from now on.
TN_API void tn_ir_clear(tn_ir* ir) TN_NOEXCEPT;

// The next four functions keep their error if `error` is null, and compiling the block then fails
// with it. So it is enough to check that.

// A variable that is zero when the block starts, and survives calls.
TN_API tn_status tn_ir_temp(tn_ir* ir, tn_scalar type, tn_operand* temp,
                            tn_error** error) TN_NOEXCEPT;

// The code from this label to the next seldom runs, and is kept out of the way.
#define TN_LABEL_COLD 1u
TN_API tn_status tn_ir_label(tn_ir* ir, uint32_t flags, tn_operand* label,
                             tn_error** error) TN_NOEXCEPT;

// Each of these appends one operation. An error gives its position, counted from 1.
TN_API tn_status tn_ir_emit(tn_ir* ir, tn_op op, const tn_operand* operands, size_t count,
                            tn_error** error) TN_NOEXCEPT;

// The operands are the destination, unless the result is void, and then the arguments.
TN_API tn_status tn_ir_call(tn_ir* ir, tn_helper* helper, const tn_operand* operands, size_t count,
                            tn_error** error) TN_NOEXCEPT;

// An owned string for people to read: the block as written or, with `compiled`, as the cache would
// run it.
TN_API tn_status tn_ir_dump(const tn_ir* ir, bool compiled, tn_value* text,
                            tn_error** error) TN_NOEXCEPT;

// For C: an array of operands and their count. tn_ir_emit(ir, TN_OP_NEG, TN_OPERANDS(d, a), NULL);
#define TN_OPERANDS(...)               \
    (const tn_operand[]){__VA_ARGS__}, \
        sizeof((const tn_operand[]){__VA_ARGS__}) / sizeof(tn_operand)

TN_END_C
