// Libraries that take a struct from one version of a program to another, by way of bytes.
#pragma once

#include "harness.hpp"

namespace bench {

Peer protobuf_call();
Peer cereal_reload();

} // namespace bench
