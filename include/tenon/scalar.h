// The argument and result types of plain C functions, that is, of helpers and foreign functions.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

typedef enum tn_scalar {
    TN_SCALAR_VOID = 0, // Valid only as a result.
    TN_SCALAR_I32 = 1,
    TN_SCALAR_U32 = 2,
    TN_SCALAR_I64 = 3,
    TN_SCALAR_U64 = 4,
    TN_SCALAR_PTR = 5,
    TN_SCALAR_I128 = 6,
    TN_SCALAR_F32 = 7,
    TN_SCALAR_F64 = 8,
    // The remaining types are valid only in foreign functions, not in helpers.
    TN_SCALAR_BOOL = 9,
    TN_SCALAR_I8 = 10,
    TN_SCALAR_U8 = 11,
    TN_SCALAR_I16 = 12,
    TN_SCALAR_U16 = 13,
    TN_SCALAR_MAX = 0x7fffffff
} tn_scalar;

// A function's type, as the calling convention sees it.
typedef struct tn_prototype {
    size_t size; // sizeof(tn_prototype)
    tn_scalar result;
    uint32_t count;
    const tn_scalar* arguments;
    // For a variadic function, the number of arguments before the `...`; otherwise zero.
    size_t fixed;
    // Usually zero. Otherwise the caller must leave one integer register unused before the argument
    // with this index. Functions built by Clang 18 and 19 expect that when an i128 argument does
    // not fit in the one register that is left.
    size_t gap;
} tn_prototype;

// The signature of the struct that holds an i128 in a tn_value. Any integer converts to this
// struct.
#define TN_I128_SIGNATURE "struct<i128>{low:u64,high:i64}"

TN_END_C
