// Timing Tenon and its peers on the same work.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

// Does its work that many times. Empty for a peer that is not installed.
using Loop = std::function<void(std::int64_t)>;

struct Peer {
    std::string name;
    Loop loop;
};

struct Row {
    std::string name;
    Loop tenon;
    std::vector<Peer> peers;

    // Unless zero, the loops do this many at a time, and are timed until the last has finished.
    std::int64_t batch = 0;
};

// Median nanoseconds for one operation. The fastest peer counts.
struct Result {
    double tenon = 0;
    std::optional<double> peer;
    std::string peer_name;
};

Result measure(const Row& row);

// From now on, measure() takes a single sample of each loop. That checks the work, but gives
// unreliable times.
void take_one_sample();

// For a loop with work that is not to be timed. Its last call counts.
void count_only(std::chrono::nanoseconds time);

// Every row checks its work, so that a quick failure is never timed as a quick call.
void check(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// keep() makes a value count as used; hide() makes it unknown to the optimiser.
template <class T> void keep(const T& value) { asm volatile("" : : "r,m"(value) : "memory"); }

template <class T> T hide(T value) {
    asm volatile("" : "+r"(value) : : "memory");
    return value;
}

template <class Operation> Loop repeat(const Operation& operation) {
    return [operation](std::int64_t count) {
        for (; count > 0; --count) operation();
    };
}

} // namespace bench
