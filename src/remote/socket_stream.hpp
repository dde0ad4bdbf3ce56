// Gives Cap'n Proto a stream on a connected socket.
#pragma once

#include <kj/async-io.h>

#include "remote/descriptor.hpp"
#include "remote/loop.hpp"

namespace tenon::remote {

// Cap'n Proto's own stream belongs to one thread, and raises SIGPIPE. This one can be used by any
// driver of the loop, and reads and writes several small messages with one system call. Call this
// in the loop, with a socket that does not block.
kj::Own<kj::AsyncIoStream> make_socket_stream(Loop& loop, Descriptor socket);

} // namespace tenon::remote
