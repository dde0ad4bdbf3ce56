// Detects the sanitizers that the library is built with, and marks memory for AddressSanitizer.
#pragma once

#ifdef __has_feature
#define TENON_HAS_FEATURE(feature) __has_feature(feature)
#else
#define TENON_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || TENON_HAS_FEATURE(thread_sanitizer)
#define TENON_TSAN true
#else
#define TENON_TSAN false
#endif

#if defined(__SANITIZE_ADDRESS__) || TENON_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define TENON_POISON(address, size) __asan_poison_memory_region(address, size)
#define TENON_UNPOISON(address, size) __asan_unpoison_memory_region(address, size)
#else
#define TENON_POISON(address, size) ((void)(address), (void)(size))
#define TENON_UNPOISON(address, size) ((void)(address), (void)(size))
#endif
