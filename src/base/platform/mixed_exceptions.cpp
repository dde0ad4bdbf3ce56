#include "base/platform/mixed_exceptions.hpp"

#include <exception>
#include <utility>

// These are libc++abi's, and are null in a process without it.
extern "C" {
#pragma GCC visibility push(default)
[[gnu::weak]] void retain_libcxx_exception(void*) noexcept
    asm("__cxa_increment_exception_refcount");
[[gnu::weak]] void release_libcxx_exception(void*) noexcept
    asm("__cxa_decrement_exception_refcount");
[[gnu::weak]] void rethrow_libcxx_exception(void*) asm("__cxa_rethrow_primary_exception");
#pragma GCC visibility pop
}

namespace tenon::core {
namespace {

// In both libraries, an exception_ptr holds only the address of the thrown object. Each of these
// functions gets the address of an exception_ptr.
void retain_exception(void** self) noexcept { retain_libcxx_exception(*self); }
void point_at_exception(void** self, void* thrown) noexcept {
    retain_libcxx_exception(*self = thrown);
}
void release_exception(void** self) noexcept {
    release_libcxx_exception(std::exchange(*self, nullptr));
}
void rethrow(void** argument) {
    rethrow_libcxx_exception(*argument);
    std::terminate();
}

bool are_libraries_mixed() noexcept {
    const auto library_of = [](auto* function) {
        return MappedLibrary(reinterpret_cast<std::uintptr_t>(function)).base();
    };
    return &rethrow_libcxx_exception != nullptr &&
           library_of(&std::current_exception) != library_of(&std::rethrow_exception);
}

} // namespace

std::span<const Redirect> exception_redirects() noexcept {
    static const Redirect all[] = {
        {"_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv", retain_exception},
        {"_ZNSt15__exception_ptr13exception_ptrC1EPv", point_at_exception},
        {"_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", release_exception},
        {"_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE", rethrow}};
    static const bool is_needed = are_libraries_mixed();
    return is_needed ? all : std::span<const Redirect>();
}

} // namespace tenon::core
