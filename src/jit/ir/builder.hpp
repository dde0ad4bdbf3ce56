// Checks each operation as it is written, and keeps it in its plain form.
#pragma once

#include <optional>
#include <span>

#include "jit/failure.hpp"
#include "jit/ir/program.hpp"

namespace tenon::jit {

using PinnedHelper = std::shared_ptr<const tn_helper_code>;

// A block that is whole, with the code that its helpers have now.
struct BoundProgram {
    Program program;
    std::vector<PinnedHelper> helpers; // One for each call.
};

class Builder {
public:
    explicit Builder(std::shared_ptr<const Environment> environment);

    void clear() noexcept;
    tn_operand temp(tn_scalar type);
    tn_operand label(bool is_cold);
    void emit(std::uint32_t code, std::span<const tn_operand> operands);
    void call(tn_helper& helper, std::span<const tn_operand> operands);

    // For an error that the caller did not look at. The first one fails bind().
    void spoil(const Error& error) noexcept;

    const Program& program() const noexcept { return program_; }
    BoundProgram bind() const;

private:
    struct LabelState {
        bool is_cold;
        bool is_placed = false;
    };

    // An operand that is a value. Only an i128 has a second half.
    struct Typed {
        tn_scalar type = TN_SCALAR_VOID;
        std::array<Input, 2> halves{};
    };

    class Reader;

    template <class Step> void append(std::string_view name, Step step);
    void lower(Op op, const Reader& read);
    void lower_access(Op& op, bool is_pair) const;
    Typed value_of(const tn_operand& operand, bool is_destination) const;
    std::uint32_t label_of(const tn_operand& operand) const;

    const std::shared_ptr<const Environment> environment_;
    std::uint64_t serial_ = next_serial();
    Program program_;
    std::vector<std::pair<tn_scalar, Slot>> temps_;
    std::vector<LabelState> labels_;
    std::uint32_t written_ = 0;
    bool is_cold_ = false;
    std::optional<Error> spoilt_by_;
};

} // namespace tenon::jit
