// The limits that the manual states.
#pragma once

#include <cstddef>

namespace tenon::core::limits {

inline constexpr std::size_t depth = 255;
inline constexpr std::size_t storage_bytes = std::size_t{1} << 40;
inline constexpr std::size_t interfaces = 256;
inline constexpr std::size_t arguments = 12;
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t emission_depth = 256;
inline constexpr std::size_t call_depth = 65536;
inline constexpr std::size_t target_depth = 64;
inline constexpr std::size_t extra_workers = 256;
inline constexpr std::size_t dependency_depth = 64;
inline constexpr std::size_t manifest_bytes = std::size_t{16} << 20;
inline constexpr std::size_t plugin_bytes = std::size_t{2} << 30;

} // namespace tenon::core::limits
