// Lets the shortage refuse any allocation of the process, also those of libelf and the dynamic
// linker. Under AddressSanitizer, which owns malloc, only those of operator new.
#include <cerrno>
#include <cstdlib>
#include <new>

#include "shortage.hpp"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITISED
#endif
#endif

#if defined(SANITISED) || defined(__SANITIZE_ADDRESS__)

void* operator new(std::size_t size) {
    if (test::refuses_allocation()) throw std::bad_alloc();
    return std::malloc(size);
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
    return test::refuses_allocation() ? nullptr : std::malloc(size);
}

extern "C" const char* __asan_default_options() { return "alloc_dealloc_mismatch=0"; }

#else

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, *-declaration-parameter-name)
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

static bool refuses() noexcept {
    if (!test::refuses_allocation()) return false;
    errno = ENOMEM;
    return true;
}

void* malloc(std::size_t size) noexcept { return refuses() ? nullptr : __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
    return refuses() ? nullptr : __libc_calloc(count, size);
}
void* realloc(void* block, std::size_t size) noexcept {
    return refuses() ? nullptr : __libc_realloc(block, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return refuses() ? nullptr : __libc_memalign(alignment, size);
}
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming, *-declaration-parameter-name)

#endif
