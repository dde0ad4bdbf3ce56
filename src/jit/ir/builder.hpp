// Builds a Program from the user's calls. The builder type-checks each operation as it is added,
// and lowers it to operations on 32-bit and 64-bit variables.
#pragma once

#include <optional>
#include <span>

#include <tenon/error.hpp>

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Holds a complete program, together with the current code of each helper that it calls.
struct BoundProgram {
    Program program;
    std::vector<PinnedHelper> helpers; // `helpers[i]` belongs to `program.calls[i]`.
};

class Builder {
public:
    explicit Builder(std::shared_ptr<const Environment> environment);

    void clear() noexcept;
    tn_operand temp(tn_scalar type);
    tn_operand label(bool is_cold);
    void emit(std::uint32_t code, std::span<const tn_operand> operands);
    void call(tn_helper& helper, std::span<const tn_operand> operands);

    // Remembers the error of a tn_ir_* call to which the user passed a null `error`. bind() throws
    // the first such error.
    void record_ignored_error(const Error& error) noexcept;

    const Program& program() const noexcept { return program_; }
    // Copies the program and pins the current code of its helpers. Throws if a jump names a label
    // that was never placed, or if a helper's signature has changed.
    BoundProgram bind() const;

private:
    struct LabelState {
        bool is_cold;
        bool is_placed = false;
    };

    // Holds a constant or a variable with its type. Only an i128 uses `halves[1]`.
    struct TypedValue {
        tn_scalar type = TN_SCALAR_VOID;
        std::array<Input, 2> halves{};
    };

    class OperandReader;

    template <class Step> void append(std::string_view name, Step step);
    void lower(Op& op, const OperandReader& read);
    void lower_access(Op& op, bool is_pair) const;
    TypedValue value_of(const tn_operand& operand, bool is_destination) const;
    std::uint32_t label_of(const tn_operand& operand) const;

    const std::shared_ptr<const Environment> environment_;
    std::uint64_t serial_ = next_serial();
    Program program_;
    std::vector<std::pair<tn_scalar, Slot>> temps_;
    std::vector<LabelState> labels_;
    std::uint32_t emitted_count_ = 0;
    bool is_cold_ = false;
    std::optional<Error> ignored_error_;
};

} // namespace tenon::jit
