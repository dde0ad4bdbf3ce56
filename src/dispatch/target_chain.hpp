// Keeps every chain of target queues free of cycles and within a bounded length, so that locking,
// draining and freeing may follow a chain recursively.
#pragma once

#include "base/mutex.hpp"
#include "dispatch/dispatchable.hpp"

namespace tenon::core::target_chain {

// Every change of a target happens under this mutex, so its holder may follow any chain.
extern constinit Mutex mutex;

// Allocates the record of chain lengths in `target`, so that link() cannot fail. Call this before
// making the queue `target` the target of any object.
void prepare(Dispatchable& target);

// Fails if giving `object` this target would make a cycle, or a chain that is too long.
void check(const Dispatchable& object, const Dispatchable& target) TENON_REQUIRES(mutex);

// Updates the recorded chain lengths after `object` has been given its target.
void link(const Dispatchable& object) noexcept TENON_REQUIRES(mutex);

// Updates the recorded chain lengths before `object` loses its target.
void unlink(const Dispatchable& object) noexcept TENON_REQUIRES(mutex);

} // namespace tenon::core::target_chain
