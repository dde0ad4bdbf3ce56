// Sets up TLS from a user's files.
#pragma once

#include <memory>

#include <kj/compat/tls.h>

#include <tenon/remote.h>

#include "remote/sockets.hpp"

namespace tenon::remote {

// Returns null for a Unix socket. Throws if TCP lacks one of the files, or a Unix socket has any.
// The context trusts only the given authorities, and demands a certificate of every peer.
std::shared_ptr<kj::TlsContext> tls_for(const Address& address, const tn_tls_files& files,
                                        bool is_server);

} // namespace tenon::remote
