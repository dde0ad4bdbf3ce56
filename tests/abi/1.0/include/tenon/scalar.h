// The types of plain C functions: helpers and foreign functions.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

typedef enum tn_scalar {
    TN_SCALAR_VOID = 0, // Only a result.
    TN_SCALAR_I32 = 1,
    TN_SCALAR_U32 = 2,
    TN_SCALAR_I64 = 3,
    TN_SCALAR_U64 = 4,
    TN_SCALAR_PTR = 5,
    TN_SCALAR_I128 = 6,
    TN_SCALAR_F32 = 7,
    TN_SCALAR_F64 = 8,
    // Only in foreign functions.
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
    size_t fixed; // For a variadic function, how many come before the dots; or else zero.
    size_t gap;   // Unless zero, the argument before which an integer register is left unused.
} tn_prototype;

// As a dynamic value, an i128 is a struct of this signature. Any integer converts to one.
#define TN_I128_SIGNATURE "struct<i128>{low:u64,high:i64}"

TN_END_C
