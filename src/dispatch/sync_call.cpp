#include "dispatch/sync_call.hpp"

#include "function/pending_work.hpp"

namespace tenon::core {

void SyncCall::serve() noexcept {
    guard(&error, [&] {
        const QueueScope& drained = *QueueScope::innermost();
        const QueueScope scope(drained.queue, drained.is_exclusive, callers_scope_);
        const DelegatedCall call(home_, *drained.queue.header().gate, nullptr);
        run_(context_);
        call.entry.check();
    });
    wake(served);
}

} // namespace tenon::core
