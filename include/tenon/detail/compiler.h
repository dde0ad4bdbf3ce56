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

// With `noplt`, GCC calls Tenon's functions through the GOT, which saves the jump in the PLT.
#if __has_attribute(noplt)
#define TN_API __attribute__((visibility("default"), noplt))
#else
#define TN_API __attribute__((visibility("default")))
#endif

// Hides a symbol from other binaries. A visible inline variable would become an STB_GNU_UNIQUE
// symbol, and glibc never unmaps a library that has such a symbol.
#define TN_HIDDEN __attribute__((visibility("hidden")))

// Use TN_COLD only for error paths, and TN_SLOW for a slow path that rejoins the hot path. GCC 12
// can treat hot code next to a call of a cold function as cold too, and optimise it for size.
#define TN_COLD __attribute__((cold))
#define TN_SLOW __attribute__((noinline))
// Marks a parameter, or a method's object, that the result points into. Clang then warns if the
// result outlives a temporary. GCC has no such attribute.
#if defined(__cplusplus) && defined(__clang__)
#define TN_DETAIL_LIFETIMEBOUND [[clang::lifetimebound]]
#else
#define TN_DETAIL_LIFETIMEBOUND
#endif

#define TN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
