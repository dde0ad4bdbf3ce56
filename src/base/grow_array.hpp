// A growing array of pointers that threads can read without a lock.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <new>

namespace tenon::core {

// An array of atomic pointers, initially null, in one allocation with its size. To grow, a
// container replaces its block with a bigger block. The new block owns the `previous` block and
// keeps it allocated, because a reader may still be using it. Sizes double, so all the old blocks
// together are smaller than the newest.
template <class T> struct PointerBlock {
    struct Delete {
        void operator()(PointerBlock* block) const noexcept {
            block->~PointerBlock();
            ::operator delete(block);
        }
    };

    static PointerBlock* make(std::size_t size, PointerBlock* previous) {
        void* memory = ::operator new(sizeof(PointerBlock) + size * sizeof(std::atomic<T*>));
        auto* block = new (memory) PointerBlock{size, {previous, Delete{}}};
        std::uninitialized_value_construct_n(&block->at(0), size);
        return block;
    }

    std::atomic<T*>& at(std::size_t index) noexcept {
        return reinterpret_cast<std::atomic<T*>*>(this + 1)[index];
    }

    std::size_t size;
    std::unique_ptr<PointerBlock, Delete> previous;
};

// A growing array of pointers. get() needs no lock, but callers of set() must exclude each other
// with a lock. The array does not own what it points to.
template <class T> class GrowArray {
    using Block = PointerBlock<T>;

public:
    GrowArray() = default;
    GrowArray(const GrowArray&) = delete;
    GrowArray& operator=(const GrowArray&) = delete;
    ~GrowArray() {
        if (Block* block = block_.load(std::memory_order_relaxed)) typename Block::Delete{}(block);
    }

    // Returns null if the element has never been set.
    T* get(std::size_t index) const noexcept {
        Block* block = block_.load(std::memory_order_acquire);
        if (!block || index >= block->size) return nullptr;
        return block->at(index).load(std::memory_order_acquire);
    }

    void set(std::size_t index, T* pointer) {
        Block* block = block_.load(std::memory_order_relaxed);
        if (!block || index >= block->size) {
            Block* bigger = Block::make(std::bit_ceil(index + 2), block);
            for (std::size_t i = 0; block && i < block->size; ++i)
                bigger->at(i).store(get(i), std::memory_order_relaxed);
            block_.store(block = bigger, std::memory_order_release);
        }
        block->at(index).store(pointer, std::memory_order_release);
    }

private:
    std::atomic<Block*> block_ = nullptr;
};

} // namespace tenon::core
