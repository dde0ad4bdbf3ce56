#include "object/code/hazard.hpp"

#include <mutex>

namespace tenon::core {
namespace {

// Held while threads are flagged, so that one that sweeps finds what it was flagged for.
constinit std::mutex retired_mutex;
constinit Retired* first_retired = nullptr;

} // namespace

void Retired::retire(bool seen_by_others) noexcept {
    if (seen_by_others) heavy_barrier();
    {
        const std::lock_guard lock(retired_mutex);
        if (flag_threads_holding(this, attention::sweep)) {
            next_ = std::exchange(first_retired, this);
            return;
        }
    }
    dispose();
}

void Retired::sweep() noexcept {
    Retired* free = nullptr;
    {
        const std::lock_guard lock(retired_mutex);
        for (Retired** link = &first_retired; *link;) {
            Retired& each = **link;
            if (flag_threads_holding(&each, attention::sweep))
                link = &each.next_;
            else
                *link = std::exchange(each.next_, std::exchange(free, &each));
        }
    }
    while (free) std::exchange(free, free->next_)->dispose();
}

} // namespace tenon::core
