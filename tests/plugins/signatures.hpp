// Functions of many signatures, each of which hashes its arguments.
#pragma once

#include <cstddef>
#include <cstdint>

namespace signatures {

// An argument or a result, in its first bytes.
struct alignas(16) Slot {
    std::uint64_t low;
    std::uint64_t high;
    bool operator==(const Slot&) const = default;
};

struct Function {
    const char* types[14]; // The result, the arguments and a null.
    void (*code)();
    Slot (*call_directly)(const Slot* arguments);
};

inline constexpr std::size_t count = 130;

struct Table {
    Function functions[count];
    std::uint64_t last_hash;
    const char* compiler; // What its signatures must end in.
};

} // namespace signatures
