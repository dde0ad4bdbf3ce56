#include "dispatch/queue_scope.hpp"

namespace tenon::core {

const QueueScope* QueueScope::find(const Queue& queue, const QueueScope* from) noexcept {
    const QueueScope* found = nullptr;
    for (; from && !(found && found->is_exclusive); from = from->outer)
        if (const QueueScope* const match =
                &from->queue == &queue ? from : find(queue, from->caller))
            found = match;
    return found;
}

} // namespace tenon::core
