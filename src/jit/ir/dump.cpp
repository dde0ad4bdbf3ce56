#include "jit/ir/dump.hpp"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "jit/ir/opcodes.hpp"

namespace tenon::jit {
namespace {

class Printer {
public:
    explicit Printer(const Program& program) : program_(program) {}

    std::string line(const Op& op) const {
        if (op.code == TN_OP_LABEL)
            return fmt::format("L{}:{}", op.target, op.is_cold ? " cold" : "");
        if (op.code == op_call) return "  " + call(program_.calls[op.target]);

        std::vector<std::string> operands;
        const Input* next = op.in.data();
        const std::string_view letters = opcodes[op.code].operands;
        const bool compares = letters.find('c') != std::string_view::npos;
        for (const char letter : letters) {
            if (letter == 'p') { // The base, the index and the offset print as one address.
                operands.push_back(address(next[0], next[1], op.offset));
                break;
            }
            operands.push_back(letter < 'a'    ? variable(op.out)
                               : letter == 'c' ? conditions[op.condition]
                               : letter == 'l' ? fmt::format("L{}", op.target)
                                               : input(*next++));
        }
        const bool is_narrow = compares ? !op.compares_wide : !op.is_wide && !is_store(op.code);
        return fmt::format("  {}{} {}", opcodes[op.code].name, is_narrow ? ".32" : "",
                           fmt::to_string(fmt::join(operands, ", ")));
    }

private:
    static constexpr const char* conditions[] = {"eq", "ne",  "lt",  "ge",  "le",
                                                 "gt", "ltu", "geu", "leu", "gtu"};

    std::string variable(Slot slot) const {
        if (is_global(slot)) return program_.environment->globals[slot].name;
        return slot == env_slot ? "env" : fmt::format("t{}", slot - first_temp);
    }

    std::string input(const Input& value) const {
        if (!value.is_constant()) return variable(value.slot);
        const auto number = static_cast<std::int64_t>(value.bits);
        return number > -4096 && number < 4096 ? fmt::to_string(number)
                                               : fmt::format("{:#x}", value.bits);
    }

    std::string address(const Input& base, const Input& index, std::int64_t offset) const {
        std::string text = '[' + input(base);
        if (index != Input()) text += " + " + input(index);
        if (offset != 0) text += fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset));
        return text + ']';
    }

    std::string call(const Call& called) const {
        std::string text = "call ";
        for (const Slot each : called.outputs)
            if (each != no_slot) text += variable(each) + ", ";
        text += called.name + '(';
        for (const Input& each : called.inputs)
            text += (&each == called.inputs.data() ? "" : ", ") + input(each);
        text += ')';
        const char* separator = "; if it raises, flush ";
        called.observed.each(
            [&](Slot each) { text += std::exchange(separator, ", ") + variable(each); });
        return text;
    }

    const Program& program_;
};

} // namespace

std::string dump(const Program& program) {
    std::string text;
    for (const Op& op : program.ops)
        text += fmt::format("{:>3} {}\n", op.position ? fmt::to_string(op.position) : "",
                            Printer(program).line(op));
    return text;
}

} // namespace tenon::jit
