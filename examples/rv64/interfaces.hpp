// What the parts of the machine know of each other. They all run on one serial queue, so none of
// them needs a lock.
#pragma once

#include <cstdint>
#include <optional>

#include <tenon/tenon.hpp>

namespace rv64 {

using i32 = std::int32_t;
using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u64 ram_base = 0x80000000;

// For direct access. It stays where it is for as long as its bus lives.
struct Ram {
    u64 host_address;
    u64 size;
    u64 watched; // Unless zero, a store to any of the eight bytes here must go through the bus.
};
TENON_STRUCT(Ram, "rv64.Ram", host_address, size, watched);

// Sizes are 1, 2, 4 or 8 bytes, at any alignment. An access fails if nothing is there.
struct Bus {
    virtual ~Bus() = default;
    virtual Ram ram() const = 0;
    virtual std::optional<u64> load(u64 address, u32 size) = 0;
    virtual bool store(u64 address, u32 size, u64 value) = 0;
};
TENON_INTERFACE(Bus, "rv64.Bus/1", ram, load, store);

// A device is a child of the machine that extends the type rv64.Device, which has its place in the
// memory map and ignores all accesses.
struct Registers {
    virtual ~Registers() = default;
    virtual u64 read(u64 offset, u32 size) = 0;
    virtual void write(u64 offset, u32 size, u64 value) = 0;
};
TENON_INTERFACE(Registers, "rv64.Registers/1", read, write);

struct Clock {
    virtual ~Clock() = default;
    virtual u64 now() const = 0;
};
TENON_INTERFACE(Clock, "rv64.Clock/1", now);

struct Processor {
    virtual ~Processor() = default;

    // Runs about that many instructions. False if it has halted, or waits for an interrupt.
    virtual bool run(i64 instructions) = 0;

    // For good, after the instruction that is running.
    virtual void halt() = 0;
};
TENON_INTERFACE(Processor, "rv64.Processor/1", run, halt);

// The bits of mip.
inline constexpr u64 software_interrupt = 1 << 3;
inline constexpr u64 timer_interrupt = 1 << 7;
inline constexpr u64 external_interrupt = 1 << 11;

using Interrupts = tenon::Signal<"interrupts", void(u64 pending)>;
using Finished = tenon::Signal<"finished", void(i32 status)>;

} // namespace rv64
