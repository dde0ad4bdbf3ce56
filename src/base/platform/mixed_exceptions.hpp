// Under a host that uses libc++, that library throws and catches for the whole process, since its
// functions have the same names as libstdc++'s and come first. But the functions of libstdc++'s
// std::exception_ptr have names of their own, and would misread libc++'s exceptions.
#pragma once

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// Returns the substitutes for those functions, or none if the process does not mix the two.
std::span<const Redirect> exception_redirects() noexcept;

} // namespace tenon::core
