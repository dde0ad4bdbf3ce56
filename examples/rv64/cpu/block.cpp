// A block goes on past branches, so that a loop is often within one. It takes from the budget
// before each jump and label, and looks at it before each jump that could close a loop.
#include "cpu/block.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

namespace rv64 {
namespace {

constexpr u32 ecall = 0x00000073;
constexpr u32 mret = 0x30200073;
constexpr u32 wfi = 0x10500073;

bool is_legal(Instruction instruction) {
    const u32 funct3 = instruction.funct3();
    switch (instruction.opcode()) {
    case op_lui:
    case op_auipc:
    case op_jal: return true;
    case op_imm:
    case op_imm_32:
    case op_op:
    case op_op_32: return is_arithmetic(instruction);
    case op_load: return funct3 != 7;
    case op_store: return funct3 < 4;
    case op_amo: return is_atomic(instruction);
    case op_branch: return funct3 != 2 && funct3 != 3;
    case op_jalr: return funct3 == 0;
    case op_misc_mem: return funct3 < 2;
    case op_system:
        for (const u32 each : {ecall, ebreak, mret, wfi})
            if (instruction.word == each) return true;
        return classify_csr_access(instruction) != CsrAccess::Illegal;
    default: return false;
    }
}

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
    BlockWriter(const jit::Ir& ir, const Globals& globals, const Memory& memory)
        : ir_(ir), globals_(globals), ram_(memory.ram), watched_lines_(memory.watched_lines) {}

    std::string_view write(u64 start) {
        const std::vector<Fetched> code = fetch_from(start);
        if (code.empty()) {
            now_.pc = start;
            unpaid_ = 1;
            raise(fetch_fault, half_at(start) ? start + 2 : start);
            return {host_address(start), half_at(start) ? 2U : 0U};
        }
        for (const Fetched& each : code)
            if (const std::optional<u64> target = each.target();
                target && std::ranges::binary_search(code, *target, {}, &Fetched::pc))
                labels_.try_emplace(*target, ir_.label());

        for (const Fetched& each : code) {
            now_ = each;
            if (labels_.contains(each.pc)) {
                pay();
                ir_.place(labels_.at(each.pc));
            }
            ++unpaid_;
            is_legal(each.instruction) ? translate() : raise(illegal_instruction, each.raw);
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

    void translate() {
        const Instruction instruction = now_.instruction;
        switch (instruction.opcode()) {
        case op_lui: return ir_.move(rd(), instruction.u_immediate());
        case op_auipc: return ir_.move(rd(), now_.pc + static_cast<u64>(instruction.u_immediate()));
        case op_load: return access_ram(false);
        case op_store: return access_ram(true);
        case op_amo: pay(); return leave_to_access();
        case op_branch: return branch();
        case op_jal: return jump_and_link();
        case op_jalr: return jump_to_register();
        case op_misc_mem: return; // There is one hart, and a store to code takes effect at once.
        case op_system: return instruction.funct3() == 0 ? system() : access_csr_register();
        default: return write_arithmetic(ir_, instruction, rd(), rs1(), rs2());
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
        const jit::Label slow = ir_.cold_label();
        const jit::Label plain = ir_.label();
        ir_.branch(is_store ? TN_GTU : TN_LEU, offset, ram_.size - size, is_store ? slow : plain);
        if (is_store) {
            ir_.shr(offset, offset, line_bits);
            ir_.load<std::uint8_t>(offset, {watched_lines_, 0, offset});
            ir_.branch(TN_EQ, offset, 0, plain);
        }
        ir_.place(slow);
        leave_to_access();
        ir_.place(plain);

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

    void system() {
        switch (now_.instruction.word) {
        case ecall: return raise(machine_call, 0);
        case ebreak: return raise(breakpoint, 0);
        case mret: return go_through<&return_from_trap>();
        default:
            pay();
            ir_.store<bool>(Source(true), {jit::Ir::env(), offsetof(Hart, is_waiting)});
            ir_.exit(now_.next);
        }
    }

    void access_csr_register() {
        const Instruction instruction = now_.instruction;
        const CsrAccess kind = classify_csr_access(instruction);
        pay();
        ir_.call<&access_csr>(rd(), jit::Ir::env(), instruction.word,
                              instruction.funct3() > 4 ? Source(instruction.rs1()) : rs1(),
                              globals_.budget);
        if (kind == CsrAccess::Slow) ir_.call<&spend_time>(jit::Ir::env(), 200);
        if (kind == CsrAccess::MayInterrupt) go_through<&resume>(now_.next);
    }

    const jit::Ir& ir_;
    const Globals& globals_;
    const Ram& ram_;
    const std::uint8_t* const watched_lines_;
    std::map<u64, jit::Label> labels_;
    Fetched now_{};
    int unpaid_ = 0; // Instructions since the last payment, with this one.
};

} // namespace

std::string_view write_block(const jit::Ir& ir, const Globals& globals, const Memory& memory,
                             u64 pc) {
    return BlockWriter(ir, globals, memory).write(pc);
}

} // namespace rv64
