#include "gate/hazard.hpp"

#include <utility>

namespace tenon::core {

constinit Mutex retired_mutex;

namespace {

constinit Retirable* first_retired TENON_GUARDED_BY(retired_mutex) = nullptr;

} // namespace

bool Retirable::retire(bool seen_by_others) noexcept {
    if (seen_by_others) heavy_barrier();
    {
        const Lock lock(retired_mutex);
        if (flag_threads_holding(this, attention::sweep)) {
            next_ = std::exchange(first_retired, this);
            return false;
        }
    }
    dispose();
    return true;
}

void Retirable::sweep() noexcept {
    Retirable* unused = nullptr;
    const Lock lock(retired_mutex);
    for (Retirable** link = &first_retired; *link;) {
        Retirable& each = **link;
        if (flag_threads_holding(&each, attention::sweep))
            link = &each.next_;
        else
            *link = std::exchange(each.next_, std::exchange(unused, &each));
    }
    while (unused) {
        Retirable* const each = std::exchange(unused, unused->next_);
        const Unlock unlock(retired_mutex);
        each->dispose();
    }
}

} // namespace tenon::core
