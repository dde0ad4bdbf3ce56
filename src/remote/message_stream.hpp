// Checks each message of a peer before Cap'n Proto's RPC acts on it.
#pragma once

#include <functional>

#include <capnp/serialize-async.h>

namespace tenon::remote {

// Returns a stream of the messages in `bytes`, which must outlive it. Reading fails if `may_read`
// returns false, or if the parts of a message overlap, by which a small message could stand for
// a huge one. If `may_read` is null, the peer is trusted and nothing is checked.
kj::Own<capnp::MessageStream> make_message_stream(kj::AsyncIoStream& bytes,
                                                  std::function<bool()> may_read);

} // namespace tenon::remote
