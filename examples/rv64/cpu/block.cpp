// A block goes on past branches, so that a loop is often within one. It takes from the budget
// before each jump and label, and looks at it before each jump that could close a loop.
#include "cpu/block.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

namespace rv64 {
namespace {

constexpr std::size_t most_instructions = 128;

constexpr u32 ecall = 0x00000073;
constexpr u32 mret = 0x30200073;
constexpr u32 wfi = 0x10500073;

struct Fetched {
    u64 pc;
    u64 next;
    u32 raw;
    Instruction instruction;

    std::optional<u64> target() const {
        if (instruction.opcode() == op_branch)
            return pc + static_cast<u64>(instruction.b_immediate());
        if (instruction.opcode() == op_jal) return pc + static_cast<u64>(instruction.j_immediate());
        return std::nullopt;
    }
};

class BlockWriter {
public:
    BlockWriter(const jit::Ir& ir, const Globals& globals, const Ram& ram)
        : ir_(ir), globals_(globals), ram_(ram) {}

    std::string_view write(u64 start) {
        const std::vector<Fetched> code = fetch_from(start);
        if (code.empty()) {
            now_.pc = start;
            unpaid_ = 1;
            raise(fetch_fault, half_at(start) ? start + 2 : start);
            return {};
        }
        for (const Fetched& each : code)
            if (const std::optional<u64> target = each.target();
                target && std::ranges::binary_search(code, *target, {}, &Fetched::pc))
                labels_.try_emplace(*target, ir_.label());

        for (const Fetched& each : code) {
            now_ = each;
            if (labels_.contains(each.pc)) pay(), ir_.place(labels_.at(each.pc));
            ++unpaid_;
            if (!translate()) raise(illegal_instruction, each.raw);
        }
        pay();
        ir_.chain(code.back().next);
        return {host_address(start), code.back().next - start};
    }

private:
    using Source = jit::Operand<jit::I64>;

    const char* host_address(u64 address) const {
        return std::bit_cast<const char*>(ram_.host_address + (address - ram_base));
    }

    std::optional<u32> half_at(u64 address) const {
        if (address - ram_base >= ram_.size) return std::nullopt;
        std::uint16_t half = 0;
        std::memcpy(&half, host_address(address), 2);
        return half;
    }

    // Up to a jump that no earlier branch goes past.
    std::vector<Fetched> fetch_from(u64 pc) const {
        std::vector<Fetched> code;
        for (u64 furthest = 0; code.size() < most_instructions; pc = code.back().next) {
            const std::optional<u32> low = half_at(pc);
            if (!low) break;
            const bool is_compressed = *low % 4 != 3;
            const std::optional<u32> high = is_compressed ? 0 : half_at(pc + 2);
            if (!high) break;
            const u32 raw = *high << 16 | *low;
            const Fetched& last =
                code.emplace_back(Fetched{pc, pc + (is_compressed ? 2 : 4), raw,
                                          is_compressed ? expand(raw) : Instruction{raw}});

            const u32 opcode = last.instruction.opcode();
            if (opcode == op_branch) furthest = std::max(furthest, last.target().value_or(0));
            const bool ends = opcode == op_jal || opcode == op_jalr || opcode == 0 ||
                              (opcode == op_system && last.instruction.funct3() == 0);
            if (ends && furthest < last.next) break;
        }
        return code;
    }

    Source source(u32 number) const { return number == 0 ? Source(0) : Source(globals_.x[number]); }
    Source rs1() const { return source(now_.instruction.rs1()); }
    Source rs2() const { return source(now_.instruction.rs2()); }
    jit::I64 rd() const {
        return now_.instruction.rd() == 0 ? ir_.temp<jit::I64>()
                                          : globals_.x[now_.instruction.rd()];
    }

    // False if it is illegal.
    bool translate() {
        const Instruction instruction = now_.instruction;
        const u32 funct3 = instruction.funct3();
        switch (instruction.opcode()) {
        case op_lui: ir_.move(rd(), instruction.u_immediate()); return true;
        case op_auipc:
            ir_.move(rd(), now_.pc + static_cast<u64>(instruction.u_immediate()));
            return true;
        case op_imm:
        case op_imm_32:
        case op_op:
        case op_op_32:
            if (!is_arithmetic(instruction)) return false;
            write_arithmetic(ir_, instruction, rd(), rs1(), rs2());
            return true;
        case op_load: return funct3 != 7 && (access_ram(false), true);
        case op_store: return funct3 < 4 && (access_ram(true), true);
        case op_amo: return is_atomic(instruction) && (leave_to_access(), unpaid_ = 0, true);
        case op_branch: return funct3 != 2 && funct3 != 3 && (branch(), true);
        case op_jal: jump_and_link(); return true;
        case op_jalr: return funct3 == 0 && (jump_to_register(), true);
        case op_misc_mem: return funct3 == 0 || (funct3 == 1 && (fence_instructions(), true));
        case op_system: return funct3 == 0 ? system() : access_csr_register();
        default: return false;
        }
    }

    void pay() { ir_.sub(globals_.budget, globals_.budget, std::exchange(unpaid_, 0)); }

    template <class Write>
    void unless(tn_condition condition, Source a, Source b, bool is_cold, Write write) {
        const jit::Label aside = is_cold ? ir_.cold_label() : ir_.label();
        const jit::Label onward = ir_.label();
        ir_.branch(condition, a, b, onward);
        ir_.place(aside);
        write();
        ir_.place(onward);
    }

    // Ends the slice if its budget is spent, and gives back what has been paid from `pc` onwards.
    void check_budget(Source pc, int refund = 0) {
        unless(TN_GT, globals_.budget, 0, true, [&] {
            ir_.add(globals_.budget, globals_.budget, refund);
            ir_.exit(pc);
        });
    }

    void go_to(u64 target) {
        labels_.contains(target) ? ir_.jump(labels_.at(target)) : ir_.chain(target);
    }

    void go_to(jit::I64 target) {
        pay();
        check_budget(target);
        ir_.chain(target);
    }

    // For the helpers that give the address at which to go on.
    template <auto Helper, class... Operands> void go_through(const Operands&... operands) {
        const auto target = ir_.temp<jit::I64>();
        ir_.call<Helper>(target, jit::Ir::env(), operands...);
        go_to(target);
    }

    void raise(Cause cause, u64 value) { go_through<&raise_exception>(cause, value, now_.pc); }

    void branch() {
        constexpr tn_condition taken[] = {TN_EQ, TN_NE, {}, {}, TN_LT, TN_GE, TN_LTU, TN_GEU};
        const u32 funct3 = now_.instruction.funct3();
        const u64 target = now_.target().value_or(0);
        pay();
        if (target <= now_.pc) check_budget(now_.pc, 1);
        if (labels_.contains(target))
            return ir_.branch(taken[funct3], rs1(), rs2(), labels_.at(target));
        unless(taken[funct3 ^ 1], rs1(), rs2(), false, [&] { ir_.chain(target); });
    }

    void jump_and_link() {
        const u64 target = now_.target().value_or(0);
        ir_.move(rd(), now_.next);
        pay();
        if (target <= now_.pc) check_budget(target);
        go_to(target);
    }

    void jump_to_register() {
        const auto target = ir_.temp<jit::I64>();
        ir_.add(target, rs1(), now_.instruction.i_immediate());
        ir_.bit_and(target, target, -2);
        ir_.move(rd(), now_.next);
        go_to(target);
    }

    void access_ram(bool is_store) {
        const Instruction instruction = now_.instruction;
        const i64 displacement = is_store ? instruction.s_immediate() : instruction.i_immediate();
        const u64 size = u64{1} << instruction.funct3() % 4;
        const auto offset = ir_.temp<jit::I64>();
        ir_.add(offset, rs1(), static_cast<u64>(displacement) - ram_base);
        unless(TN_LEU, offset, ram_.size - size, true, [&] { leave_to_access(); });
        if (is_store && ram_.watched != 0) {
            ir_.sub(offset, offset, ram_.watched - ram_base - (size - 1));
            unless(TN_GEU, offset, size + 7, true, [&] { leave_to_access(); });
        }

        const jit::Address place{host_address(static_cast<u64>(displacement)), 0, rs1()};
        switch (instruction.funct3() + (is_store ? 8 : 0)) {
        case 0: return ir_.load<std::int8_t>(rd(), place);
        case 1: return ir_.load<std::int16_t>(rd(), place);
        case 2: return ir_.load<i32>(rd(), place);
        case 3: return ir_.load(rd(), place);
        case 4: return ir_.load<std::uint8_t>(rd(), place);
        case 5: return ir_.load<std::uint16_t>(rd(), place);
        case 6: return ir_.load<u32>(rd(), place);
        case 8: return ir_.store<std::uint8_t>(rs2(), place);
        case 9: return ir_.store<std::uint16_t>(rs2(), place);
        case 10: return ir_.store<u32>(rs2(), place);
        default: return ir_.store(rs2(), place);
        }
    }

    // All blocks share one call of the helper, since each call must store and reload the registers.
    void leave_to_access() const {
        ir_.sub(globals_.budget, globals_.budget, unpaid_);
        ir_.store(Source(now_.pc), {jit::Ir::env(), offsetof(Hart, pc)});
        ir_.store(Source(now_.next), {jit::Ir::env(), offsetof(Hart, next_pc)});
        ir_.store<u32>(Source(now_.instruction.word), {jit::Ir::env(), offsetof(Hart, access)});
        ir_.chain(access_key);
    }

    void fence_instructions() {
        pay();
        ir_.call<&drop_changed_code>(jit::Ir::env());
        ir_.exit(now_.next);
    }

    bool system() {
        switch (now_.instruction.word) {
        case ecall: raise(machine_call, 0); return true;
        case ebreak: raise(breakpoint, 0); return true;
        case mret: go_through<&return_from_trap>(); return true;
        case wfi:
            pay();
            ir_.store<bool>(Source(true), {jit::Ir::env(), offsetof(Hart, is_waiting)});
            ir_.exit(now_.next);
            return true;
        default: return false;
        }
    }

    bool access_csr_register() {
        const Instruction instruction = now_.instruction;
        const CsrAccess kind = classify_csr_access(instruction);
        if (kind == CsrAccess::Illegal) return false;
        pay();
        ir_.call<&access_csr>(rd(), jit::Ir::env(), instruction.word,
                              instruction.funct3() > 4 ? Source(instruction.rs1()) : rs1(),
                              globals_.budget);
        if (kind == CsrAccess::MayInterrupt) go_through<&resume>(now_.next);
        return true;
    }

    const jit::Ir& ir_;
    const Globals& globals_;
    const Ram& ram_;
    std::map<u64, jit::Label> labels_;
    Fetched now_{};
    int unpaid_ = 0; // Instructions since the last payment, with this one.
};

} // namespace

std::string_view write_block(const jit::Ir& ir, const Globals& globals, const Ram& ram, u64 pc) {
    return BlockWriter(ir, globals, ram).write(pc);
}

} // namespace rv64
