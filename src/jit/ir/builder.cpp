#include "jit/ir/builder.hpp"

#include <utility>

#include "base/failure.hpp"
#include "jit/ir/opcodes.hpp"

namespace tenon::jit {

using core::fail;

namespace {

PinnedHelper pin(const tn_helper* helper) {
    const tn_helper_code* code = nullptr;
    checked(tn_helper_pin, helper, &code);
    return {code, tn_helper_unpin};
}

// Runs `step`, and puts the operation's position and name before the message of any error.
template <class Step> void at_position(std::size_t position, std::string_view name, Step step) {
    core::explain([&] { return fmt::format("operation {} ({})", position, name); }, step);
}

template <class Read> void each_operand(std::span<const tn_operand> operands, Read read) {
    for (std::size_t i = 0; i < operands.size(); ++i) try {
            read(i, operands[i]);
        } catch (const Error& error) {
            fail(error.code(), "operand {} {}", i + 1, error.what());
        }
}

void require_count(std::size_t given, std::size_t wanted) {
    if (given != wanted)
        fail(TN_INVALID_ARGUMENT, "it takes {} operand{}, not {}", wanted, wanted == 1 ? "" : "s",
             given);
}

void require_type(tn_scalar given, tn_scalar wanted) {
    if (given != wanted) fail(TN_WRONG_TYPE, "is {}, not {}", name_of(given), name_of(wanted));
}

void require_room(std::size_t count, const char* what) {
    if (count >= core::limits::jit_block_items)
        fail(TN_LIMIT, "a block has {} {} at most", core::limits::jit_block_items, what);
}

} // namespace

// Checks an operation's operands against its pattern of letters in opcodes.hpp, and sorts them into
// the destination and the inputs.
class Builder::OperandReader {
public:
    OperandReader(const Builder& builder, Op& op, std::span<const tn_operand> operands) {
        const std::string_view letters = opcodes[op.code].operands;
        require_count(operands.size(), letters.size());
        each_operand(operands, [&](std::size_t i, const tn_operand& operand) {
            const bool is_destination = letters[i] < 'a';
            if (letters[i] == 'l') {
                op.target = builder.label_of(operand);
            } else if (letters[i] == 'c') {
                if (operand.kind != TN_OPERAND_CONDITION || operand.index > TN_GTU)
                    fail(TN_WRONG_TYPE, "is not a condition");
                op.condition = static_cast<tn_condition>(operand.index);
            } else {
                const TypedValue value = builder.value_of(operand, is_destination);
                check(static_cast<char>(letters[i] | ' '), value);
                (is_destination ? destination : inputs.at(count++)) = value;
            }
        });
    }

    TypedValue destination;
    std::array<TypedValue, 4> inputs;
    std::size_t count = 0;

private:
    void check(char letter, const TypedValue& value) {
        const tn_scalar type = value.type;
        if ((letter == 'n' || (letter == 't' && !type_of_t_)) && type != TN_SCALAR_I32 &&
            type != TN_SCALAR_I64)
            fail(TN_WRONG_TYPE, "is {}, not i32 or i64", name_of(type));
        switch (letter) {
        case 't': return require_type(type, type_of_t_ ? type_of_t_ : type_of_t_ = type);
        case 'u': return require_type(type, type_of_u_ ? type_of_u_ : type_of_u_ = type);
        case 'q': return require_type(type, TN_SCALAR_I64);
        case 'p': return require_type(type, TN_SCALAR_PTR);
        case 'w': return require_type(type, TN_SCALAR_I128);
        case 'v':
            if (size_of(type) == size_of(type_of_u_)) return;
            fail(TN_WRONG_TYPE, "is {}, which has not the size of {}", name_of(type),
                 name_of(type_of_u_));
        case 'o':
            if (!value.halves[0].is_constant()) fail(TN_WRONG_TYPE, "is not a constant");
            return require_type(type, TN_SCALAR_I32);
        default: return;
        }
    }

    tn_scalar type_of_t_ = TN_SCALAR_VOID;
    tn_scalar type_of_u_ = TN_SCALAR_VOID;
};

Builder::Builder(std::shared_ptr<const Environment> environment)
    : environment_(std::move(environment)) {
    program_.environment = environment_.get();
}

void Builder::clear() noexcept {
    serial_ = next_serial();
    program_.ops.clear();
    program_.calls.clear();
    program_.slot_count = first_temp;
    program_.label_count = emitted_count_ = 0;
    temps_.clear();
    labels_.clear();
    is_cold_ = false;
    ignored_error_.reset();
}

tn_operand Builder::temp(tn_scalar type) {
    require_room(temps_.size(), "temporaries");
    type = ir_type(type);
    temps_.emplace_back(type, program_.slot_count);
    program_.slot_count += type == TN_SCALAR_I128 ? 2 : 1;
    return {TN_OPERAND_TEMP, static_cast<std::uint16_t>(type),
            static_cast<std::uint32_t>(temps_.size() - 1), serial_};
}

tn_operand Builder::label(bool is_cold) {
    require_room(labels_.size(), "labels");
    labels_.push_back({is_cold});
    return {TN_OPERAND_LABEL, TN_SCALAR_VOID, program_.label_count++, serial_};
}

Builder::TypedValue Builder::value_of(const tn_operand& operand, bool is_destination) const {
    if (operand.kind == TN_OPERAND_TEMP) {
        if (operand.bits != serial_ || operand.index >= temps_.size())
            fail(TN_INVALID_ARGUMENT, "is a temporary of another block");
        const auto [type, slot] = temps_[operand.index];
        return {type, {Input::of(slot), Input::of(slot + 1)}};
    }
    if (operand.kind == TN_OPERAND_GLOBAL) {
        if (operand.bits != environment_->serial || operand.index >= environment_->globals.size())
            fail(TN_INVALID_ARGUMENT, "is a global of another cache");
        return {environment_->globals[operand.index].type, {Input::of(operand.index)}};
    }
    if (operand.kind == 0) fail(TN_INVALID_ARGUMENT, "has never been made a temporary or a global");
    if (is_destination) fail(TN_WRONG_TYPE, "is a destination, but not a temporary or a global");
    if (operand.kind == TN_OPERAND_ENV) return {TN_SCALAR_PTR, {Input::of(env_slot)}};
    if (operand.kind != TN_OPERAND_CONSTANT) fail(TN_WRONG_TYPE, "is not a value");
    if (operand.type == TN_SCALAR_VOID || operand.type > TN_SCALAR_F64)
        fail(TN_WRONG_TYPE, "is of no type of the IR");

    const tn_scalar type = ir_type(operand.type);
    const auto number = static_cast<std::int64_t>(operand.bits);
    if (size_of(type) > 4) return {type, {Input{operand.bits}, Input{number < 0 ? UINT64_MAX : 0}}};
    if (number < INT32_MIN || number > UINT32_MAX)
        fail(TN_OUT_OF_RANGE, "is {:#x}, which does not fit {}", operand.bits, name_of(type));
    return {type, {Input{operand.bits & UINT32_MAX}}};
}

std::uint32_t Builder::label_of(const tn_operand& operand) const {
    if (operand.kind != TN_OPERAND_LABEL) fail(TN_WRONG_TYPE, "is not a label");
    if (operand.bits != serial_ || operand.index >= labels_.size())
        fail(TN_INVALID_ARGUMENT, "is a label of another block");
    return operand.index;
}

// Calls `step` to add one user operation, which lowers to two Ops at most. Space for both is
// reserved first, so that running out of memory cannot leave half an operation in the program.
template <class Step> void Builder::append(std::string_view name, Step step) {
    at_position(emitted_count_ + 1, name, [&] {
        require_room(emitted_count_, "operations");
        std::vector<Op>& ops = program_.ops;
        if (ops.size() + 2 > ops.capacity()) ops.reserve(2 * ops.size() + 32);
        Op op{.is_cold = is_cold_, .position = emitted_count_ + 1};
        step(op);
    });
    ++emitted_count_;
}

void Builder::emit(std::uint32_t code, std::span<const tn_operand> operands) {
    append(code < op_call ? opcodes[code].name : "unknown", [&](Op& op) {
        if (code >= op_call) fail(TN_INVALID_ARGUMENT, "{} is not a tn_op", code);
        op.code = static_cast<Opcode>(code);
        const OperandReader read(*this, op, operands);
        if (op.code == TN_OP_LABEL) {
            if (std::exchange(labels_[op.target].is_placed, true))
                fail(TN_ALREADY_EXISTS, "the label L{} has been placed already", op.target);
            op.is_cold = is_cold_ = labels_[op.target].is_cold;
        }
        lower(op, read);
    });
}

// Chooses the sized opcode for a load or a store, and moves its offset operand to `op.offset`. An
// access to the environment at a constant offset must lie inside it and overlap no global.
// `is_pair` is true if the value is an i128.
void Builder::lower_access(Op& op, bool is_pair) const {
    if (!op.is_wide && op.code == TN_OP_LOAD) op.code = TN_OP_LOAD_U32;
    if (!op.is_wide && op.code == TN_OP_STORE) op.code = TN_OP_STORE_32;
    const std::size_t base = is_store(op.code) ? 1 : 0;
    op.offset = static_cast<std::int32_t>(std::exchange(op.in[base + 2], {}).bits);
    if (is_pair && op.offset > INT32_MAX - 8) fail(TN_OUT_OF_RANGE, "the offset is too large");
    if (op.in[base].slot != env_slot || !op.in[base + 1].is_constant()) return;
    const std::uint64_t offset = op.in[base + 1].bits + static_cast<std::uint64_t>(op.offset);
    environment_->check_field(static_cast<std::int64_t>(offset),
                              is_pair ? 16 : bytes_moved(op.code));
}

// Appends `op` to the program. An operation on an i128 becomes two Ops, one for each half.
void Builder::lower(Op& op, const OperandReader& read) {
    const tn_scalar type = (is_store(op.code) ? read.inputs[0] : read.destination).type;
    const bool is_pair = type == TN_SCALAR_I128;
    op.is_wide = size_of(type) != 4;
    op.compares_wide = read.inputs[0].type != TN_SCALAR_I32;
    op.out = read.destination.halves[0].slot;
    for (std::size_t i = 0; i < op.in.size(); ++i) op.in[i] = read.inputs[i].halves[0];

    if (is_load(op.code) || is_store(op.code)) lower_access(op, is_pair);

    Op second = op;
    second.out = read.destination.halves[1].slot;
    second.offset += is_pair ? 8 : 0;
    for (std::size_t i = 0; i < op.in.size(); ++i)
        if (read.inputs[i].type == TN_SCALAR_I128) second.in[i] = read.inputs[i].halves[1];

    if (op.code == TN_OP_HIGH) op.in = second.in;
    if (op.code == TN_OP_PAIR) second.in = {std::exchange(op.in[1], {})};
    if (op.code >= TN_OP_BITCAST && op.code <= TN_OP_HIGH)
        op.code = second.code = op.code == TN_OP_ADVANCE ? TN_OP_ADD : TN_OP_MOVE;
    program_.ops.push_back(op);
    if (is_pair) program_.ops.push_back(second);
}

void Builder::call(tn_helper& helper, std::span<const tn_operand> operands) {
    PinnedHelper code;
    at_position(emitted_count_ + 1, "call", [&] { code = pin(&helper); });
    append(fmt::format("call {}", code->name), [&](Op& op) {
        Call call;
        call.helper = {tn_helper_retain(&helper), tn_helper_release};
        call.name = code->name;
        call.signature = code->signature;
        call.flags = code->flags;

        const tn_prototype& prototype = *code->prototype;
        const std::size_t results = prototype.result == TN_SCALAR_VOID ? 0 : 1;
        if (operands.size() != results + prototype.count)
            fail(TN_INVALID_ARGUMENT, "it is {} and takes {} operands{}, not {}", call.signature,
                 results + prototype.count, results ? " with the destination" : "",
                 operands.size());
        each_operand(operands, [&](std::size_t i, const tn_operand& operand) {
            const auto [type, halves] = value_of(operand, i < results);
            require_type(
                type, ir_type(i < results ? prototype.result : prototype.arguments[i - results]));
            for (std::size_t half = 0; half < (type == TN_SCALAR_I128 ? 2 : 1); ++half)
                if (i < results)
                    call.outputs.at(half) = halves.at(half).slot;
                else
                    call.inputs.push_back(halves.at(half));
        });
        op.code = op_call;
        op.target = static_cast<std::uint32_t>(program_.calls.size());
        program_.calls.push_back(std::move(call));
        program_.ops.push_back(op);
    });
}

void Builder::record_ignored_error(const Error& error) noexcept {
    if (!ignored_error_) ignored_error_.emplace(error);
}

BoundProgram Builder::bind() const {
    if (ignored_error_) fail(ignored_error_->code(), "{}", ignored_error_->what());
    BoundProgram bound{program_, {}};
    for (const Op& op : program_.ops) {
        at_position(op.position, opcodes[op.code].name, [&] {
            if (Program::jumps_to_label(op) && !labels_[op.target].is_placed)
                fail(TN_INVALID_ARGUMENT, "the label L{} is never placed", op.target);
            if (op.code != op_call) return;
            Call& call = bound.program.calls[op.target];
            const tn_helper_code& code = *bound.helpers.emplace_back(pin(call.helper.get()));
            if (call.signature != code.signature)
                fail(TN_MISMATCH, "the helper {} was {} when this was written, and is now {}",
                     call.name, call.signature, code.signature);
            call.flags = code.flags;
        });
    }
    return bound;
}

} // namespace tenon::jit
