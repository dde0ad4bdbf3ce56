// Defines the size limits that docs/limits.md states.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenon::core::limits {

inline constexpr std::size_t depth = 255; // A type has at most this many ancestors.
// A type's state, its private data and its class struct each have at most this many bytes.
inline constexpr std::size_t storage_bytes = std::size_t{1} << 40;
inline constexpr std::size_t interfaces = 256;    // A type implements at most this many interfaces.
inline constexpr std::size_t arguments = 12;      // A call takes at most this many arguments.
inline constexpr std::size_t nesting = 64;        // Signatures nest at most this deep.
inline constexpr std::size_t value_nesting = 512; // Values nest at most this deep.
// The signatures of a shape and of all its parts have at most this many bytes together.
inline constexpr std::size_t signature_bytes = std::size_t{16} << 20;
// A thread nests at most this many emissions of signals.
inline constexpr std::size_t emission_depth = 256;
inline constexpr std::size_t call_depth = 65536; // A thread nests at most this many calls.
// A chain of queues, each of which runs its work on the next, has at most this many queues.
inline constexpr std::size_t target_depth = 64;
// The thread pool has at most one worker for each core, and this many more.
inline constexpr std::size_t extra_workers = 256;
// A chain of dependencies has at most this many plugins.
inline constexpr std::size_t dependency_depth = 64;
inline constexpr std::size_t manifest_bytes = std::size_t{16} << 20;
inline constexpr std::size_t plugin_bytes = std::size_t{2} << 30;

// A runtime makes classes for at most this many descriptions of other processes' types.
inline constexpr std::size_t proxy_types = 16384;

// The copies of plugins that no process is using are deleted beyond these limits, oldest first.
inline constexpr std::size_t stored_bytes = std::size_t{512} << 20;
inline constexpr std::size_t stored_copies = 512;
inline constexpr int stored_days = 7;

// A code cache of the JIT has at most this many global variables.
inline constexpr std::size_t jit_globals = 256;
// A block of the JIT has at most this many operations, and as many temporaries and labels.
inline constexpr std::size_t jit_block_items = 16384;
// The environment, the user's struct that the JIT's code works on, has at most this many bytes.
inline constexpr std::size_t jit_env_bytes = INT32_MAX;

} // namespace tenon::core::limits
