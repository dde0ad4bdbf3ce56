// Ir, which builds a block of intermediate representation (IR) for a CodeCache to compile.
#pragma once

#include <string>
#include <utility>

#include <tenon/code_cache.hpp>

namespace tenon::jit {

// A block under construction. Methods such as add() append one operation to the block, and take the
// destination first; tn_op in ir.h defines the results. An operand of the wrong type does not
// compile, and any other mistake throws an Error that gives the operation's position. Only one
// thread at a time may use an Ir. It is move-only, keeps no plugin mapped, and may outlive its
// cache.
class Ir {
public:
    explicit Ir(const CodeCache& cache) : runtime_(cache.runtime_) {
        checked(tn_ir_new, cache.handle(), &ir_);
    }
    Ir(Ir&& other) noexcept
        : runtime_(std::move(other.runtime_)), ir_(std::exchange(other.ir_, nullptr)) {}
    Ir& operator=(Ir other) noexcept {
        std::swap(runtime_, other.runtime_);
        std::swap(ir_, other.ir_);
        return *this;
    }
    ~Ir() { tn_ir_free(ir_); }

    // Empties this Ir so that it can hold the next block. Its old temporaries and labels become
    // invalid, and using them throws.
    void clear() const noexcept { tn_ir_clear(ir_); }

    // Creates a temporary: a variable that is zero when the block starts, and keeps its value
    // across calls of helpers.
    template <class V> V temp() const {
        V made;
        checked(tn_ir_temp, ir_, V::scalar, &made.operand_);
        return made;
    }

    // Returns the operand for the `env` pointer given to CodeCache::run.
    static Operand<Ptr> env() noexcept { return Operand<Ptr>(tn_ir_env()); }

    // These create a label. The code from a cold label to the next label should seldom run, and is
    // placed away from the hot code.
    Label label() const { return make_label(0); }
    Label cold_label() const { return make_label(TN_LABEL_COLD); }

    // clang-format off
    template <tn_scalar S> void move(Variable<S> d, Like<Variable<S>> a) const { append(TN_OP_MOVE, d, a); }

    // Appends any operation from TN_OP_ADD to TN_OP_ROTR, for callers that pick it from a table.
    template <Integer V> void binary(tn_op op, V d, Like<V> a, Like<V> b) const { append(op, writable(d), a, b); }

    template <Integer V> void add(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_ADD, d, a, b); }
    template <Integer V> void sub(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_SUB, d, a, b); }
    template <Integer V> void mul(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_MUL, d, a, b); }
    template <Integer V> void mul_high(V d, Like<V> a, Like<V> b) const   { binary(TN_OP_MUL_HIGH, d, a, b); }
    template <Integer V> void mul_high_u(V d, Like<V> a, Like<V> b) const { binary(TN_OP_MUL_HIGH_U, d, a, b); }
    template <Integer V> void div(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_DIV, d, a, b); }
    template <Integer V> void div_u(V d, Like<V> a, Like<V> b) const      { binary(TN_OP_DIV_U, d, a, b); }
    template <Integer V> void rem(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_REM, d, a, b); }
    template <Integer V> void rem_u(V d, Like<V> a, Like<V> b) const      { binary(TN_OP_REM_U, d, a, b); }
    template <Integer V> void bit_and(V d, Like<V> a, Like<V> b) const    { binary(TN_OP_AND, d, a, b); }
    template <Integer V> void bit_or(V d, Like<V> a, Like<V> b) const     { binary(TN_OP_OR, d, a, b); }
    template <Integer V> void bit_xor(V d, Like<V> a, Like<V> b) const    { binary(TN_OP_XOR, d, a, b); }
    template <Integer V> void shl(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_SHL, d, a, b); }
    template <Integer V> void shr(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_SHR, d, a, b); }
    template <Integer V> void sar(V d, Like<V> a, Like<V> b) const        { binary(TN_OP_SAR, d, a, b); }
    template <Integer V> void rotl(V d, Like<V> a, Like<V> b) const       { binary(TN_OP_ROTL, d, a, b); }
    template <Integer V> void rotr(V d, Like<V> a, Like<V> b) const       { binary(TN_OP_ROTR, d, a, b); }
    template <Integer V> void neg(V d, Like<V> a) const                   { append(TN_OP_NEG, writable(d), a); }
    template <Integer V> void bit_not(V d, Like<V> a) const               { append(TN_OP_NOT, writable(d), a); }

    void advance(Ptr d, Operand<Ptr> a, Operand<I64> bytes) const { append(TN_OP_ADVANCE, d, a, bytes); }
    void pair(I128 d, Operand<I64> low, Operand<I64> high) const  { append(TN_OP_PAIR, d, low, high); }
    void low(I64 d, Operand<I128> a) const                        { append(TN_OP_LOW, d, a); }
    void high(I64 d, Operand<I128> a) const                       { append(TN_OP_HIGH, d, a); }
    // clang-format on

    // Sets `d` to the low bits of `a`, read as the type Narrow, such as std::int8_t. Use this also
    // to truncate an I64 to an I32.
    template <class Narrow, Integer V, Integer A> void extend(V d, A a) const {
        append(op_for_width<Narrow>(TN_OP_EXTEND_I8), writable(d), a);
    }

    template <tn_scalar S, class A> void bitcast(Variable<S> d, A a) const {
        static_assert(size_of(S) == size_of(A::Type::scalar),
                      "tenon: a bitcast needs two types of one size");
        append(TN_OP_BITCAST, d, a);
    }

    // Sets `d` to 1 if the condition holds for `a` and `b`, and otherwise to 0.
    template <Integer V, Integer A>
    void compare(V d, tn_condition condition, A a, Like<A> b) const {
        append(TN_OP_COMPARE, writable(d), condition, a, b);
    }
    template <tn_scalar S, Integer A>
    void select(Variable<S> d, tn_condition condition, A a, Like<A> b, Like<Variable<S>> if_true,
                Like<Variable<S>> if_false) const {
        append(TN_OP_SELECT, d, condition, a, b, if_true, if_false);
    }

    // Loads and stores access the operand's full width. Given a Narrow type such as std::int8_t,
    // they access only that many bytes of an integer.
    template <tn_scalar S> void load(Variable<S> d, const Address& from) const {
        access(TN_OP_LOAD, d, from);
    }
    template <class Narrow, Integer V> void load(V d, const Address& from) const {
        access(op_for_width<Narrow>(TN_OP_LOAD_I8), writable(d), from);
    }
    template <class A, class = typename A::Type> void store(A a, const Address& to) const {
        access(TN_OP_STORE, a, to);
    }
    template <class Narrow, Integer A>
        requires std::is_integral_v<Narrow>
    void store(A a, const Address& to) const {
        const int steps = op_for_width<Narrow>(TN_OP_MOVE) / 2;
        access(static_cast<tn_op>(TN_OP_STORE_8 + steps), a, to);
    }

    void place(Label label) const { append(TN_OP_LABEL, label); }
    void jump(Label label) const { append(TN_OP_JUMP, label); }
    template <Integer A> void branch(tn_condition condition, A a, Like<A> b, Label label) const {
        append(TN_OP_BRANCH, condition, a, b, label);
    }

    // Ends the run, and makes CodeCache::run return `value`.
    void exit(Operand<I64> value = 0) const { append(TN_OP_EXIT, value); }

    // Continues in the cache's block with `key`. A constant key becomes a direct jump.
    void chain(Operand<I64> key) const { append(TN_OP_CHAIN, key); }

    // Appends a call of a helper. The operands are the destination, unless the result is void,
    // followed by the arguments. For a Helper<> without a signature, the operands must be Variables
    // or Operands, and a mismatch throws instead of failing to compile.
    template <class Signature, class... O>
    void call(const Helper<Signature>& helper, const O&... operands) const {
        call_as(static_cast<Signature*>(nullptr), helper.handle(), operands...);
    }

    // Appends a call of the helper that was declared with `Function`; see Runtime::helper.
    template <auto Function, class... O> void call(const O&... operands) const {
        tn_helper* found = nullptr;
        checked(tn_runtime_helper_of, runtime_.get(), reinterpret_cast<tn_fn>(Function), &found);
        const detail::HelperHandle helper(found);
        call_as(static_cast<detail::HelperSignature<Function>*>(nullptr), found, operands...);
    }

    // These return a readable listing of the block: as written, or as the cache would run it.
    std::string dump() const { return detail::string_from(tn_ir_dump, ir_, false); }
    std::string dump_compiled() const { return detail::string_from(tn_ir_dump, ir_, true); }

    // Returns the pointer for the C API, without passing on ownership.
    tn_ir* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return ir_; }

private:
    template <class T> static tn_operand operand_of(const T& operand) { return operand.handle(); }
    static tn_operand operand_of(tn_condition condition) { return tn_ir_condition(condition); }

    template <class V> static V writable(V d) {
        static_assert(std::is_same_v<V, typename V::Type>,
                      "tenon: a destination must be a variable");
        return d;
    }

    static constexpr int size_of(tn_scalar type) {
        return type == TN_SCALAR_I128 ? 16 : type == TN_SCALAR_I32 || type == TN_SCALAR_F32 ? 4 : 8;
    }

    // Returns the variant of an operation for the integer type Narrow. `first` is the operation's
    // i8 variant. In tn_op, the variants for u8, i16, u16, i32 and u32 come directly after it.
    template <class Narrow> static constexpr tn_op op_for_width(tn_op first) {
        static_assert(std::is_integral_v<Narrow> && sizeof(Narrow) <= 4,
                      "tenon: name an integer type of 8, 16 or 32 bits, or none for all of it");
        return static_cast<tn_op>(first + sizeof(Narrow) / 2 * 2 + std::is_unsigned_v<Narrow>);
    }

    template <class... O> void append(tn_op op, const O&... operands) const {
        const tn_operand all[] = {operand_of(operands)...};
        checked(tn_ir_emit, ir_, op, all, sizeof...(O));
    }

    template <class T> void access(tn_op op, T value, const Address& address) const {
        append(op, value, address.base, address.index, Operand<I32>(address.offset));
    }

    template <class... O> void call_as(void*, tn_helper* helper, const O&... operands) const {
        const tn_operand all[] = {operand_of(operands)..., {}};
        checked(tn_ir_call, ir_, helper, all, sizeof...(O));
    }

    template <class R, class... A, class... O>
    void call_as(R (*)(A...), tn_helper* helper, const O&... operands) const {
        static_assert(sizeof...(O) == sizeof...(A) + !std::is_void_v<R>,
                      "tenon: a call needs the destination, unless the result is void, and then an "
                      "operand for each argument");
        if constexpr (std::is_void_v<R>)
            call_as(static_cast<void*>(nullptr), helper, as<Operand<VariableFor<A>>>(operands)...);
        else
            call_with<VariableFor<R>, Operand<VariableFor<A>>...>(helper, operands...);
    }

    template <class... Wanted, class... O>
    void call_with(tn_helper* helper, const O&... operands) const {
        call_as(static_cast<void*>(nullptr), helper, as<Wanted>(operands)...);
    }

    template <class Wanted, class O> static Wanted as(const O& operand) {
        static_assert(std::is_convertible_v<const O&, Wanted>,
                      "tenon: an operand is not of the type that the helper takes or gives");
        return operand;
    }

    Label make_label(std::uint32_t flags) const {
        Label made;
        checked(tn_ir_label, ir_, flags, &made.operand_);
        return made;
    }

    detail::RuntimeHandle runtime_;
    tn_ir* ir_ = nullptr;
};

inline void CodeCache::compile(std::uint64_t key, const Ir& ir) const {
    checked(tn_code_cache_compile, cache_, key, ir.handle());
}

} // namespace tenon::jit
