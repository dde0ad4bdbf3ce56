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

bool QueueScope::is_work_of(const Queue& queue, const QueueScope* from) noexcept {
    for (const QueueScope* each = from; each; each = each->hides_outer ? nullptr : each->outer)
        if (&each->queue == &queue || (each->caller && is_work_of(queue, each->caller)))
            return true;
    return false;
}

} // namespace tenon::core
