// The memory of one class's objects. Slabs let a reload find every object without a list of them,
// and per-thread caches let one be created, counted and destroyed without an atomic operation.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "base/grow_array.hpp"
#include "base/platform/sanitizers.hpp"
#include "object/object.hpp"
#include "object/thread.hpp"

namespace tenon::core {

class Pool {
public:
    struct alignas(64) Cache {
        Object* first = nullptr;
        std::size_t size = 0;
        std::atomic<std::int64_t> balance = 0; // Taken minus given back, by this thread.
        std::int64_t reported = 0;             // The balance as of the last report().

        // The change since the last call. Callers need a lock of their own.
        std::int64_t report() noexcept {
            const std::int64_t now = balance.load(std::memory_order_acquire);
            return now - std::exchange(reported, now);
        }
    };

    // Small states lie right after their header.
    Pool(std::size_t state_size, std::size_t state_alignment);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    bool has_room_for(std::size_t size, std::size_t alignment) const noexcept {
        return size <= room_ && alignment <= alignment_;
    }

    // The calling thread's, which must be in a call.
    Cache& cache() {
        Cache* cache = by_thread_.get(this_thread->index);
        return TN_LIKELY(cache) ? *cache : add_cache();
    }

    Object& take(Cache& cache) {
        if (TN_UNLIKELY(!cache.first)) refill(cache);
        Object& object = *std::exchange(cache.first, cache.first->next_free);
        --cache.size;
        count(cache, 1);
        TENON_UNPOISON(&object, sizeof(tn_object));
        return object;
    }

    void give_back(Cache& cache, Object& object) noexcept {
        TENON_POISON(&object, sizeof(tn_object));
        object.next_free = std::exchange(cache.first, &object);
        if (TN_UNLIKELY(++cache.size > 2 * batch)) drain(cache);
        count(cache, -1);
    }

    // Exact only while no thread is inside the class's gate.
    std::size_t size() const noexcept;
    std::vector<Object*> live_objects() const;

    // The sum of every cache's report().
    std::int64_t report() noexcept;

private:
    struct Slab;

    static constexpr std::size_t batch = 32;

    static void count(Cache& cache, std::int64_t change) noexcept {
        const std::int64_t balance = cache.balance.load(std::memory_order_relaxed);
        cache.balance.store(balance + change, std::memory_order_release);
    }

    TN_COLD Cache& add_cache();
    void refill(Cache& cache);
    void drain(Cache& cache) noexcept;
    void add_slab();
    void free_slab(Slab& slab) noexcept;
    Object& cell(Slab& slab, std::size_t index) const noexcept;

    GrowArray<Cache> by_thread_;
    std::size_t alignment_;
    std::size_t room_;

    mutable std::mutex mutex_;
    std::list<Cache> caches_;
    std::list<Slab*> slabs_; // Those with free cells come first.
    std::size_t capacity_ = 0;
};

} // namespace tenon::core
