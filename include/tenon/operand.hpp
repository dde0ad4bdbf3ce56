// The typed operands that tenon::jit::Ir takes: variables, constants, addresses and labels.
#pragma once

#include <cstdint>
#include <type_traits>

#include <tenon/detail/scalar.hpp>
#include <tenon/ir.h>

namespace tenon::jit {

// A variable of generated code, from Ir::temp or CodeCache::add_global. Using a default-constructed
// Variable in an operation throws.
template <tn_scalar Scalar> class Variable {
public:
    using Type = Variable;
    static constexpr tn_scalar scalar = Scalar;

    Variable() = default;

    // Returns the operand for the C API.
    tn_operand handle() const noexcept { return operand_; }

private:
    friend class CodeCache;
    friend class Ir;

    tn_operand operand_{};
};

using I32 = Variable<TN_SCALAR_I32>;
using I64 = Variable<TN_SCALAR_I64>;
using Ptr = Variable<TN_SCALAR_PTR>;
using I128 = Variable<TN_SCALAR_I128>;
using F32 = Variable<TN_SCALAR_F32>;
using F64 = Variable<TN_SCALAR_F64>;

// The Variable type that holds the C++ type T, such as I32 for unsigned, or Ptr for a reference.
template <class T>
using VariableFor = Variable<detail::scalar_of<T>() == TN_SCALAR_U32   ? TN_SCALAR_I32
                             : detail::scalar_of<T>() == TN_SCALAR_U64 ? TN_SCALAR_I64
                                                                       : detail::scalar_of<T>()>;

// An input of an operation: a variable of type V, or a constant that fits in V without loss.
template <class V> class Operand {
public:
    using Type = V;

    Operand(V variable) noexcept : operand_(variable.handle()) {}

    template <class T>
        requires(std::is_integral_v<T> || std::is_enum_v<T>) &&
                (sizeof(T) <= 4
                     ? V::scalar == TN_SCALAR_I32 || V::scalar == TN_SCALAR_I64 ||
                           V::scalar == TN_SCALAR_I128
                     : sizeof(T) == 8 && (V::scalar == TN_SCALAR_I64 ||
                                          (V::scalar == TN_SCALAR_I128 && std::is_signed_v<T>)))
    Operand(T number) noexcept
        : operand_(tn_ir_constant(V::scalar, static_cast<std::uint64_t>(number))) {}

    template <class T>
        requires(V::scalar == TN_SCALAR_PTR && (std::is_pointer_v<T> || std::is_null_pointer_v<T>))
    Operand(T pointer) noexcept
        : operand_(tn_ir_constant(V::scalar, reinterpret_cast<std::uintptr_t>(pointer))) {}

    template <class T>
        requires(std::is_same_v<T, float> && V::scalar == TN_SCALAR_F32)
    Operand(T number) noexcept
        : operand_(tn_ir_constant(V::scalar, __builtin_bit_cast(std::uint32_t, number))) {}

    template <class T>
        requires(std::is_floating_point_v<T> && sizeof(T) <= 8 && V::scalar == TN_SCALAR_F64)
    Operand(T number) noexcept
        : operand_(tn_ir_constant(V::scalar, __builtin_bit_cast(std::uint64_t, double{number}))) {}

    tn_operand handle() const noexcept { return operand_; }

private:
    friend class Ir;

    explicit Operand(tn_operand operand) noexcept : operand_(operand) {}

    tn_operand operand_;
};

// An Operand of the same type as T, which is a Variable or an Operand.
template <class T> using Like = Operand<typename T::Type>;

template <class T>
concept Integer = std::is_same_v<typename T::Type, I32> || std::is_same_v<typename T::Type, I64>;

// The address base + offset + index, for a load or a store. It need not be aligned. It must be
// valid, and must not be the address of a global.
struct Address {
    Operand<Ptr> base;
    std::int32_t offset = 0;
    Operand<I64> index = 0;
};

class Label {
public:
    tn_operand handle() const noexcept { return operand_; }

private:
    friend class Ir;

    tn_operand operand_{};
};

} // namespace tenon::jit
