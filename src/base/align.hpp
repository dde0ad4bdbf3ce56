// Rounds sizes up to a multiple of an alignment.
#pragma once

#include <cstddef>

namespace tenon::core {

constexpr std::size_t align_up(std::size_t size, std::size_t alignment) noexcept {
    return (size + alignment - 1) / alignment * alignment;
}

} // namespace tenon::core
