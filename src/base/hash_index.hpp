// An insert-only hash table that readers use without a lock.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/grow_array.hpp"

namespace tenon::core {

// Writers need a lock of their own. Does not own its nodes, which have a `hash` member.
template <class Node> class HashIndex {
    using Block = PointerBlock<Node>;

public:
    HashIndex() = default;
    HashIndex(const HashIndex&) = delete;
    HashIndex& operator=(const HashIndex&) = delete;
    ~HashIndex() {
        if (Block* block = block_.load(std::memory_order_relaxed)) typename Block::Delete{}(block);
    }

    template <class Match> Node* find(std::size_t hash, Match match) const noexcept {
        Block* block = block_.load(std::memory_order_acquire);
        if (!block) return nullptr;
        for (std::size_t i = hash;; ++i) {
            Node* node = block->at(i & (block->size - 1)).load(std::memory_order_acquire);
            if (!node || (node->hash == hash && match(*node))) return node;
        }
    }

    void insert(Node& node) {
        Block* block = block_.load(std::memory_order_relaxed);
        if (!block || 2 * (count_ + 1) > block->size) {
            Block* bigger = Block::make(block ? 2 * block->size : 8, block);
            for (std::size_t i = 0; block && i < block->size; ++i)
                if (Node* old = block->at(i).load(std::memory_order_relaxed)) place(*bigger, *old);
            block_.store(block = bigger, std::memory_order_release);
        }
        place(*block, node);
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

// Inline and a word at a time: std::hash would cost as much as the rest of a call by name.
inline std::size_t hash_name(std::string_view name) noexcept {
    const char* const data = name.data();
    const std::size_t size = name.size();
    std::uint64_t hash = size;
    const auto mix = [&](std::uint64_t word) {
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    };
    const auto load = [&](auto word, std::size_t at) -> std::uint64_t {
        std::memcpy(&word, data + at, sizeof word);
        return word;
    };
    if (size >= 8) {
        for (std::size_t at = 0; at + 8 < size; at += 8) mix(load(std::uint64_t{}, at));
        mix(load(std::uint64_t{}, size - 8));
    } else if (size >= 4) {
        mix(load(std::uint32_t{}, 0) << 32 | load(std::uint32_t{}, size - 4));
    } else if (size > 0) {
        const std::uint8_t byte = 0;
        mix(load(byte, 0) << 24 | load(byte, size / 2) << 16 | load(byte, size - 1) << 8);
    }
    mix(0); // The table uses the low bits, which the last bytes have not reached yet.
    return hash;
}

// The base of nodes that are found by name.
struct Named {
    explicit Named(std::string_view text) : name(text), hash(hash_name(text)) {}

    std::string name;
    std::size_t hash;
};

template <class Node>
Node* find_named(const HashIndex<Node>& index, std::string_view name) noexcept {
    return index.find(hash_name(name), [&](const Named& node) { return node.name == name; });
}

} // namespace tenon::core
