#include "dispatch/sync_call.hpp"

#include "object/code/work.hpp"

namespace tenon::core {

void SyncCall::serve() noexcept {
    guard(&error, [&] {
        const QueueScope& drained = *QueueScope::innermost();
        const QueueScope scope(drained.queue, drained.is_exclusive, callers_scope_);
        const Errand errand(home_, *drained.queue.header().gate, nullptr);
        run_(context_);
        errand.entry.check();
    });
    wake(served);
}

} // namespace tenon::core
