// The allocator for one arena's objects. Objects lie in the cells of slabs, so a reload can find
// them all without a list. Each thread has a cache of free cells, so it can create, count and
// destroy an object without an atomic operation.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

#include "base/grow_array.hpp"
#include "base/platform/sanitizers.hpp"
#include "base/platform/spin_lock.hpp"
#include "gate/thread.hpp"
#include "lifetime/header.hpp"

namespace tenon::core {

class Pool {
public:
    static constexpr std::size_t largest_inline_state = 256;

    // One thread's free cells. Only that thread changes it. The thread changes `drawn` with the
    // pool locked, and other threads read a cache only with the pool locked. The release in
    // resize() pairs with the acquire in balance(), so a thread that counts a change also sees the
    // frame of the call that made it. Cells pass between threads only under the pool's lock.
    struct alignas(64) Cache {
        // Returns how many objects the thread has allocated, less how many it has freed.
        std::int64_t balance() const noexcept {
            return drawn - size.load(std::memory_order_acquire);
        }

        // Returns how much balance() has changed since the last call of this function. Two threads
        // must not call it on one cache at the same time.
        std::int64_t take_change() noexcept {
            const std::int64_t now = balance();
            return now - std::exchange(last_balance, now);
        }

        std::int64_t resize(std::int64_t change) noexcept {
            const std::int64_t next = size.load(std::memory_order_relaxed) + change;
            size.store(next, std::memory_order_release);
            return next;
        }

        Object* first = nullptr;
        std::atomic<std::int64_t> size = 0;
        std::int64_t drawn = 0; // Counts the cells taken from the pool, less those returned to it.
        std::int64_t last_balance = 0;
    };

    Pool() = default;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    // Sets the size of the cells. Call it once, before the first object. If states are small
    // enough, each cell has a room for a state, which follows its header. But if a reload may move
    // the states out (`may_move`), a slab has all its headers together and all its rooms together,
    // so that whole pages of empty rooms can be given back to the system.
    void fit(std::size_t state_size, std::size_t state_alignment, bool may_move = false) noexcept;
    std::span<char> room_of(Object& object) const noexcept {
        return {reinterpret_cast<char*>(&object) + room_distance_ + object.cell * room_step_,
                room_};
    }
    bool has_room_for(std::size_t size, std::size_t alignment) const noexcept {
        return size <= room_ && alignment <= alignment_;
    }

    // Tunes the pool for objects that one thread makes and another frees: whole batches of freed
    // cells are kept ready for the maker, instead of going back to their slabs one by one.
    void keep_ready_batches() noexcept { most_ready_batches_ = 64; }

    // Returns the calling thread's cache. The thread must have called attach_thread(), which gives
    // it the index that selects its cache.
    Cache& cache() {
        const std::size_t index = this_thread_index;
        if (TN_LIKELY(index < near_caches_.size())) return near_caches_[index];
        Cache* const cache = by_thread_.get(index);
        return TN_LIKELY(cache) ? *cache : add_cache();
    }

    // Returns a free cell, whose `state` points at its room.
    Object& take(Cache& cache) {
        if (TN_UNLIKELY(!cache.first)) refill(cache);
        Object& object = *std::exchange(cache.first, cache.first->next_free);
        cache.resize(-1);
        TENON_UNPOISON(&object, sizeof(tn_object));
        return object;
    }

    void give_back(Cache& cache, Object& object) noexcept {
        mark_free(object);
        object.next_free = std::exchange(cache.first, &object);
        if (TN_UNLIKELY(cache.resize(1) > 2 * batch)) drain(cache);
    }

    // Frees a cell for a thread that has no cache, and no memory to make one.
    void give_back_uncached(Object& object) noexcept;

    // These return the number of objects in the pool, and the live objects themselves. The results
    // are exact only while no other thread is inside the arena's gate.
    std::size_t size() const noexcept;
    std::vector<Object*> live_objects() const;

    // Returns the change in the number of objects that has not been reported yet. Each change is
    // reported once, either by this function or by Cache::take_change().
    std::int64_t take_change() noexcept;

private:
    struct Slab;

    // Cells pass between a cache and the pool in batches of this many.
    static constexpr std::int64_t batch = 32;

    void mark_free(Object& object) const noexcept {
        object.state = room_of(object).data();
        TENON_POISON(&object, sizeof(tn_object));
    }

    TN_SLOW Cache& add_cache();
    bool refill_from_ready_batch(Cache& cache) noexcept;
    void refill(Cache& cache);
    void drain(Cache& cache) noexcept;
    void return_to_slab(Object& object, std::list<Slab*>& empty) noexcept TENON_REQUIRES(lock_);
    void add_slab() TENON_REQUIRES(lock_);
    void free_slab(Slab& slab) const noexcept;
    Object& cell(Slab& slab, std::size_t index) const noexcept;
    Slab& slab_of(Object& object) const noexcept;
    bool is_split() const noexcept { return room_step_ != 0; }

    // The first few threads reach their caches without following a pointer.
    std::array<Cache, 4> near_caches_;
    GrowArray<Cache> by_thread_;
    std::size_t alignment_ = 0;
    std::size_t room_ = 0; // The size of each cell's room.
    // These give the distance from the first header to its room, and how that grows with each cell.
    std::size_t room_distance_ = sizeof(Object);
    std::size_t room_step_ = 0;
    std::size_t most_ready_batches_ = 0;

    mutable ForkSafe<SpinLock> lock_;
    std::vector<std::array<Object*, batch>> ready_batches_ TENON_GUARDED_BY(lock_);
    std::list<Cache> far_caches_ TENON_GUARDED_BY(lock_);
    std::list<Slab*> slabs_ TENON_GUARDED_BY(lock_); // Slabs with free cells come first.
    std::size_t capacity_ TENON_GUARDED_BY(lock_) = 0;
    std::int64_t uncached_frees_ TENON_GUARDED_BY(lock_) = 0;
    std::int64_t last_uncached_frees_ TENON_GUARDED_BY(lock_) = 0;
};

} // namespace tenon::core
