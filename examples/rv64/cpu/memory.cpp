// The memory instructions that generated code does not do itself.
#include <algorithm>

#include "cpu/translator.hpp"

namespace rv64 {
namespace {

enum Atomic : u32 {
    amo_add = 0,
    amo_swap = 1,
    load_reserved = 2,
    store_conditional = 3,
    amo_xor = 4,
    amo_or = 8,
    amo_and = 12,
    amo_min = 16,
    amo_max = 20,
    amo_minu = 24,
    amo_maxu = 28
};

u32 funct5(Instruction instruction) { return instruction.funct7() >> 2; }

// Words come with their signs extended, which keeps both orders.
u64 combine(u32 operation, u64 old, u64 given) {
    const bool is_less = static_cast<i64>(old) < static_cast<i64>(given);
    switch (operation) {
    case amo_add: return old + given;
    case amo_xor: return old ^ given;
    case amo_or: return old | given;
    case amo_and: return old & given;
    case amo_min: return is_less ? old : given;
    case amo_max: return is_less ? given : old;
    case amo_minu: return std::min(old, given);
    case amo_maxu: return std::max(old, given);
    default: return given;
    }
}

// Each of its three kinds gives the cause of an exception, if there is one.
class Access {
public:
    explicit Access(Hart& hart) : hart_(hart) {}

    u64 run() {
        const u32 opcode = instruction_.opcode();
        const std::optional<Cause> cause = opcode == op_load    ? load()
                                           : opcode == op_store ? store()
                                                                : atomic();
        const bool is_in_ram = address_ - ram_base < hart_.translator->ram().size;
        if (is_in_ram && opcode != op_load) hart_.translator->drop_changed_blocks(address_);
        spend_time(hart_, is_in_ram ? 100 : 2000); // A device may make a system call.
        return cause ? raise_exception(hart_, *cause, address_, hart_.pc)
                     : resume(hart_, hart_.next_pc);
    }

private:
    u64 extended(u64 value) const { return static_cast<u64>(sign_extend(value, 8 * size_)); }
    u64 truncated(u64 value) const { return value & UINT64_MAX >> (64 - 8 * size_); }

    std::nullopt_t give(u64 result) const {
        if (instruction_.rd() != 0) hart_.x[instruction_.rd()] = result;
        return std::nullopt;
    }

    std::optional<Cause> load() {
        address_ += static_cast<u64>(instruction_.i_immediate());
        const std::optional<u64> value = bus_->load(address_, size_);
        if (!value) return load_fault;
        return give(instruction_.funct3() < 4 ? extended(*value) : truncated(*value));
    }

    std::optional<Cause> store() {
        address_ += static_cast<u64>(instruction_.s_immediate());
        if (!bus_->store(address_, size_, truncated(source_))) return store_fault;
        return std::nullopt;
    }

    // Only RAM takes them.
    std::optional<Cause> atomic() const {
        const u32 operation = funct5(instruction_);
        const bool only_loads = operation == load_reserved;
        if (address_ % size_ != 0) return only_loads ? misaligned_load : misaligned_store;
        if (address_ - ram_base >= hart_.translator->ram().size)
            return only_loads ? load_fault : store_fault;

        const u64 old = extended(bus_->load(address_, size_).value_or(0));
        if (only_loads) {
            hart_.reservation = address_;
            return give(old);
        }
        const bool is_conditional = operation == store_conditional;
        if (is_conditional && std::exchange(hart_.reservation, no_reservation) != address_)
            return give(1);
        bus_->store(address_, size_, combine(operation, old, extended(source_)));
        return give(is_conditional ? 0 : old);
    }

    Hart& hart_;
    const tenon::Ref<Bus>& bus_ = *hart_.bus;
    const Instruction instruction_{hart_.access};
    const u32 size_ = 1U << instruction_.funct3() % 4;
    const u64 source_ = hart_.x[instruction_.rs2()];
    u64 address_ = hart_.x[instruction_.rs1()];
};

} // namespace

bool is_atomic(Instruction instruction) {
    const u32 operation = funct5(instruction);
    if (instruction.funct3() != 2 && instruction.funct3() != 3) return false;
    return operation == load_reserved ? instruction.rs2() == 0
                                      : operation < 4 || operation % 4 == 0;
}

u64 access_memory(Hart& hart) { return Access(hart).run(); }

TENON_EXPORT(tenon::helper<&access_memory>("rv64.access_memory"));

} // namespace rv64
