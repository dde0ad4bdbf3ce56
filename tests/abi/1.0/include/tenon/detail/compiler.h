// Compiler attributes shared by all public headers.
#pragma once

#ifdef __cplusplus
#define TN_BEGIN_C extern "C" {
#define TN_END_C }
#define TN_NOEXCEPT noexcept
#define TN_STATIC_ASSERT(condition) static_assert(condition, "the Tenon ABI has changed")
#define TN_INLINE __attribute__((always_inline)) inline
#else
#define TN_BEGIN_C
#define TN_END_C
#define TN_NOEXCEPT
#define TN_STATIC_ASSERT(condition) _Static_assert(condition, "the Tenon ABI has changed")
#define TN_INLINE __attribute__((always_inline)) static inline
#endif

// GCC can call through the GOT and skip the PLT's jump.
#if __has_attribute(noplt)
#define TN_API __attribute__((visibility("default"), noplt))
#else
#define TN_API __attribute__((visibility("default")))
#endif

// A visible inline variable becomes an STB_GNU_UNIQUE symbol, and glibc never unmaps its library.
#define TN_HIDDEN __attribute__((visibility("hidden")))

// GCC 12 can take the hot path beside a call of a cold function for cold too, and compile it for
// size. So TN_COLD is for errors only, and a slow path that rejoins the hot one is TN_SLOW.
#define TN_COLD __attribute__((cold))
#define TN_SLOW __attribute__((noinline))
#define TN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
