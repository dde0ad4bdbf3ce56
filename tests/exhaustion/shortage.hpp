// Runs a scenario once for each point at which it can run short, each time in a new process.
#pragma once

#include <cstdint>
#include <exception>

namespace test {

enum class Shortage : std::uint8_t {
    Once,   // One allocation fails.
    Memory, // So does each after it, until a step has failed.
    Descriptors
};

// False if any run went wrong, or if no step ever failed.
bool sweep(Shortage kind, void (*scenario)());

bool refuses_allocation() noexcept;
void end_shortage() noexcept;

// Ends the run unless it holds.
void expect(bool holds, int line = __builtin_LINE()) noexcept;

// Ends the shortage, which the error must name.
void accept(const std::exception& error, int line) noexcept;

// A step may fail for the shortage. It must then have changed nothing, and so work the next time.
template <class Step> auto step(Step action, int line = __builtin_LINE()) {
    try {
        return action();
    } catch (const std::exception& error) {
        accept(error, line);
    }
    return action();
}

} // namespace test
