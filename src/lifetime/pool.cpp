#include "lifetime/pool.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "base/align.hpp"
#include "base/platform/scheduler.hpp"

namespace tenon::core {
namespace {

constexpr std::size_t fewest_cells = 4;
constexpr std::size_t largest_slab = std::size_t{64} << 10;

} // namespace

// The header of a slab: one allocation that holds many cells, each with room for one object. The
// cells follow this header. In a split pool only their rooms follow it, and the objects' headers
// lie before it, last first.
struct alignas(16) Pool::Slab {
    std::list<Slab*>::iterator position;
    Object* first_free = nullptr;
    std::size_t cells = 0;
    std::int64_t taken = 0; // The number of cells that hold objects or are in threads' caches.
};

void Pool::fit(std::size_t state_size, std::size_t state_alignment, bool may_move) noexcept {
    alignment_ = std::clamp(state_alignment, alignof(Object), alignof(Slab));
    if (state_size <= largest_inline_state && state_alignment <= alignment_)
        room_ = align_up(state_size, alignment_);
    if (!may_move || room_ == 0) return;
    room_distance_ = sizeof(Object) + sizeof(Slab);
    room_step_ = sizeof(Object) + room_;
}

Pool::~Pool() {
    for (Slab* slab : slabs_) free_slab(*slab);
}

Object& Pool::cell(Slab& slab, std::size_t index) const noexcept {
    if (is_split()) return *(reinterpret_cast<Object*>(&slab) - 1 - index);
    char* const cells = reinterpret_cast<char*>(&slab + 1);
    return *reinterpret_cast<Object*>(cells + index * (sizeof(Object) + room_));
}

Pool::Slab& Pool::slab_of(Object& object) const noexcept {
    if (is_split()) return *reinterpret_cast<Slab*>(&object + 1 + object.cell);
    char* const cells = reinterpret_cast<char*>(&object) - object.cell * (sizeof(Object) + room_);
    return *(reinterpret_cast<Slab*>(cells) - 1);
}

Pool::Cache& Pool::add_cache() {
    const Lock lock(lock_);
    Cache& added = far_caches_.emplace_back();
    by_thread_.set(this_thread_index, &added);
    return added;
}

// Slabs double in size, so a class with few objects takes little memory.
void Pool::add_slab() {
    const std::size_t stride = sizeof(Object) + room_;
    const std::size_t cells =
        std::clamp(capacity_, fewest_cells, (largest_slab - sizeof(Slab) - 1) / stride);
    std::list<Slab*> node(1);
    // Allocate one spare byte. If the rooms are empty, the last lies at the end of the slab.
    // Without the spare byte, a state on the heap could start at that address, and be taken for
    // that room.
    auto* const memory = static_cast<char*>(::operator new(sizeof(Slab) + cells * stride + 1));
    Slab& slab = *new (memory + (is_split() ? cells * sizeof(Object) : 0))
                     Slab{.position = node.begin(), .cells = cells};
    node.front() = &slab;
    for (std::size_t i = cells; i-- > 0;) {
        Object& object = *new (&cell(slab, i)) Object;
        object.cell = static_cast<std::uint16_t>(i);
        mark_free(object);
        object.next_free = std::exchange(slab.first_free, &object);
        TENON_POISON(room_of(object).data(), room_);
    }
    slabs_.splice(slabs_.begin(), node);
    capacity_ += cells;
}

void Pool::free_slab(Slab& slab) const noexcept {
    void* const memory = is_split() ? static_cast<void*>(&cell(slab, slab.cells - 1)) : &slab;
    TENON_UNPOISON(memory, sizeof(Slab) + slab.cells * (sizeof(Object) + room_));
    ::operator delete(memory);
}

// Refills `cache` with a batch of free cells that drain() has set aside, or returns false if there
// is none. Another thread has usually freed those cells, so they are in another processor's cache.
// A batch is an array, not a linked list, so that all its cells can be prefetched at once.
bool Pool::refill_from_ready_batch(Cache& cache) noexcept {
    std::array<Object*, batch> cells; // NOLINT(*-member-init)
    {
        const Lock lock(lock_);
        if (ready_batches_.empty()) return false;
        cells = ready_batches_.back();
        ready_batches_.pop_back();
        cache.drawn += batch;
        cache.resize(batch);
    }
    for (const Object* each : cells)
        for (std::size_t at = 0; at < sizeof(Object) + room_; at += 64)
            scheduler::prefetch_for_writing(reinterpret_cast<const char*>(each) + at);
    for (Object* each : cells) each->next_free = std::exchange(cache.first, each);
    return true;
}

void Pool::refill(Cache& cache) {
    if (most_ready_batches_ > 0 && refill_from_ready_batch(cache)) return;
    const Lock lock(lock_);
    ready_batches_.reserve(most_ready_batches_);
    if (slabs_.empty() || !slabs_.front()->first_free) add_slab();
    Slab& slab = *slabs_.front();
    Object* last = cache.first = slab.first_free;
    std::int64_t count = 1;
    for (; count < batch && last->next_free; ++count) last = last->next_free;
    slab.first_free = std::exchange(last->next_free, nullptr);
    slab.taken += count;
    cache.drawn += count;
    cache.resize(count);
    if (!slab.first_free) slabs_.splice(slabs_.end(), slabs_, slab.position);
}

void Pool::return_to_slab(Object& object, std::list<Slab*>& empty) noexcept {
    Slab& slab = slab_of(object);
    if (!slab.first_free) slabs_.splice(slabs_.begin(), slabs_, slab.position);
    object.next_free = std::exchange(slab.first_free, &object);
    if (--slab.taken > 0) return;
    capacity_ -= slab.cells;
    empty.splice(empty.end(), slabs_, slab.position);
}

void Pool::give_back_uncached(Object& object) noexcept {
    mark_free(object);
    std::list<Slab*> empty;
    {
        const Lock lock(lock_);
        ++uncached_frees_;
        return_to_slab(object, empty);
    }
    for (Slab* slab : empty) free_slab(*slab);
}

void Pool::drain(Cache& cache) noexcept {
    std::array<Object*, batch> cells; // NOLINT(*-member-init)
    for (Object*& each : cells) each = std::exchange(cache.first, cache.first->next_free);

    std::list<Slab*> empty;
    {
        const Lock lock(lock_);
        cache.drawn -= batch;
        cache.resize(-batch);
        if (ready_batches_.size() < ready_batches_.capacity())
            return ready_batches_.push_back(cells);
        for (Object* each : cells) return_to_slab(*each, empty);
    }
    // Giving memory back to the system can take milliseconds, so it is done without the lock.
    for (Slab* slab : empty) free_slab(*slab);
}

std::size_t Pool::size() const noexcept {
    const Lock lock(lock_);
    std::int64_t sum = -uncached_frees_;
    for (const Cache& cache : near_caches_) sum += cache.balance();
    for (const Cache& cache : far_caches_) sum += cache.balance();
    return static_cast<std::size_t>(std::max<std::int64_t>(sum, 0));
}

std::vector<Object*> Pool::live_objects() const {
    std::vector<Object*> objects;
    objects.reserve(size());
    const Lock lock(lock_);
    for (Slab* slab : slabs_)
        for (std::size_t i = 0; i < slab->cells; ++i)
            if (Object& object = cell(*slab, i); object.is_live()) objects.push_back(&object);
    return objects;
}

std::int64_t Pool::take_change() noexcept {
    const Lock lock(lock_);
    std::int64_t sum = std::exchange(last_uncached_frees_, uncached_frees_) - uncached_frees_;
    for (Cache& cache : near_caches_) sum += cache.take_change();
    for (Cache& cache : far_caches_) sum += cache.take_change();
    return sum;
}

} // namespace tenon::core
