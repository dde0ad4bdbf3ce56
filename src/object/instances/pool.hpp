// The memory of one class's objects. Slabs let a reload find every object without a list of them,
// and per-thread caches let one be created, counted and destroyed without an atomic operation.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "base/grow_array.hpp"
#include "base/platform/sanitizers.hpp"
#include "base/platform/spin_lock.hpp"
#include "object/code/thread.hpp"
#include "object/instances/object.hpp"

namespace tenon::core {

class Pool {
public:
    static constexpr std::size_t largest_inline_state = 256;

    // Other threads read it only with the pool locked.
    struct alignas(64) Cache {
        // Objects taken minus objects given back, by this thread.
        std::int64_t balance() const noexcept {
            return drawn - size.load(std::memory_order_acquire);
        }

        // The change of balance since the last call. Callers need a lock of their own.
        std::int64_t report() noexcept {
            const std::int64_t now = balance();
            return now - std::exchange(reported, now);
        }

        std::int64_t resize(std::int64_t change) noexcept {
            const std::int64_t next = size.load(std::memory_order_relaxed) + change;
            size.store(next, std::memory_order_release);
            return next;
        }

        Object* first = nullptr;
        std::atomic<std::int64_t> size = 0;
        std::int64_t drawn = 0; // Cells from slabs minus cells returned to them.
        std::int64_t reported = 0;
    };

    Pool() = default;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    // Once, before the first object. Small states lie right after their header.
    void fit(std::size_t state_size, std::size_t state_alignment) noexcept;

    // For objects that one thread makes and another frees: keeps some cells ready to go back.
    void expect_hand_overs() noexcept { most_spares_ = 64; }
    bool has_room_for(std::size_t size, std::size_t alignment) const noexcept {
        return size <= room_ && alignment <= alignment_;
    }

    // The calling thread's, which must be in a call.
    Cache& cache() {
        const std::size_t index = this_thread_index;
        if (TN_LIKELY(index < near_caches_.size())) return near_caches_[index];
        Cache* const cache = by_thread_.get(index);
        return TN_LIKELY(cache) ? *cache : add_cache();
    }

    Object& take(Cache& cache) {
        if (TN_UNLIKELY(!cache.first)) refill(cache);
        Object& object = *std::exchange(cache.first, cache.first->next_free);
        cache.resize(-1);
        TENON_UNPOISON(&object, sizeof(tn_object));
        return object;
    }

    void give_back(Cache& cache, Object& object) noexcept {
        TENON_POISON(&object, sizeof(tn_object));
        object.next_free = std::exchange(cache.first, &object);
        if (TN_UNLIKELY(cache.resize(1) > 2 * batch)) drain(cache);
    }

    // For a thread that has no memory for a cache. Only the pool's own report() counts it.
    void give_back_stray(Object& object) noexcept;

    // Exact only while no thread is inside the class's gate.
    std::size_t size() const noexcept;
    std::vector<Object*> live_objects() const;

    // The sum of every cache's report().
    std::int64_t report() noexcept;

private:
    struct Slab;

    static constexpr std::int64_t batch = 32;

    TN_SLOW Cache& add_cache();
    bool refill_from_spares(Cache& cache) noexcept;
    void refill(Cache& cache);
    void drain(Cache& cache) noexcept;
    void return_to_slab(Object& object, std::list<Slab*>& empty) noexcept;
    void add_slab();
    void free_slab(Slab& slab) const noexcept;
    Object& cell(Slab& slab, std::size_t index) const noexcept;

    std::array<Cache, 4>
        near_caches_; // The first threads reach theirs without following a pointer.
    GrowArray<Cache> by_thread_;
    std::size_t alignment_ = 0;
    std::size_t room_ = 0;
    std::size_t most_spares_ = 0;

    mutable SpinLock lock_;
    std::vector<std::array<Object*, batch>> spares_;
    std::list<Cache> caches_;
    std::list<Slab*> slabs_; // Those with free cells come first.
    std::size_t capacity_ = 0;
    std::int64_t strays_ = 0;
    std::int64_t reported_strays_ = 0;
};

} // namespace tenon::core
