// Owns a file descriptor.
#pragma once

#include <kj/io.h>

#include "remote/common.hpp"

namespace tenon::remote {

using Descriptor = kj::AutoCloseFd;

// Takes the result of a system call that makes a descriptor, and throws if the call has failed.
inline Descriptor opened(int result, std::string_view doing) {
    if (result < 0) fail_errno(doing);
    return Descriptor(result);
}

} // namespace tenon::remote
