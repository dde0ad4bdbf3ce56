// An insert-only hash table that readers use without a lock.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/grow_array.hpp"
#include "base/names.hpp"

namespace tenon::core {

// A hash table of pointers to nodes. find() needs no lock, but writers must exclude each other with
// a lock. The table does not own its nodes, which must have a member named `hash`.
template <class Node> class HashIndex {
    using Block = PointerBlock<Node>;

public:
    HashIndex() = default;
    HashIndex(const HashIndex&) = delete;
    HashIndex& operator=(const HashIndex&) = delete;
    ~HashIndex() {
        if (Block* block = block_.load(std::memory_order_relaxed)) typename Block::Delete{}(block);
    }

    template <class Match> TN_INLINE Node* find(std::size_t hash, Match match) const noexcept {
        Block* block = block_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(!block)) return nullptr;
        for (std::size_t i = hash;; ++i) {
            Node* node = block->at(i & (block->size - 1)).load(std::memory_order_acquire);
            if (TN_UNLIKELY(!node)) return nullptr;
            if (TN_LIKELY(node->hash == hash && match(*node))) return node;
        }
    }

    void reserve(std::size_t count) {
        Block* block = block_.load(std::memory_order_relaxed);
        if (block && 2 * count <= block->size) return;
        Block* bigger = Block::make(std::bit_ceil(std::max<std::size_t>(2 * count, 8)), block);
        for (std::size_t i = 0; block && i < block->size; ++i)
            if (Node* old = block->at(i).load(std::memory_order_relaxed)) place(*bigger, *old);
        block_.store(bigger, std::memory_order_release);
    }

    // Allocates now, so that the next `more` insertions cannot fail.
    void make_room_for(std::size_t more) { reserve(count_ + more); }

    void insert(Node& node) {
        make_room_for(1);
        place(*block_.load(std::memory_order_relaxed), node);
        ++count_;
    }

private:
    static void place(Block& block, Node& node) noexcept {
        std::size_t i = node.hash;
        while (block.at(i & (block.size - 1)).load(std::memory_order_relaxed)) ++i;
        block.at(i & (block.size - 1)).store(&node, std::memory_order_release);
    }

    std::atomic<Block*> block_ = nullptr;
    std::size_t count_ = 0;
};

// The base class of nodes that are found by name.
struct Named {
    explicit Named(std::string_view text) : name(text), hash(hash_name(text)) {}

    std::string name;
    std::size_t hash;
};

template <class Node>
TN_INLINE Node* find_named(const HashIndex<Node>& index, std::string_view name) noexcept {
    return index.find(hash_name(name), [&](const Named& node) __attribute__((always_inline)) {
        return same_name(node.name, name);
    });
}

} // namespace tenon::core
