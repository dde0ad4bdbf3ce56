// Turns a C++ function into a helper: generates its wrapper, its signature and its descriptor.
#pragma once

#include <tenon/detail/scalar.hpp>
#include <tenon/helper.h>

namespace tenon::detail {

// Stands in for an __int128 parameter. Every compiler passes this struct as the ABI specifies for
// an i128, whereas Clang before 20 sometimes passes an __int128 differently. The alignment
// is on the member, because AArch64's calling convention ignores that of a struct itself.
struct Int128Argument {
    alignas(16) std::uint64_t words[2];
};

template <class T>
using HelperArgument = std::conditional_t<scalar_of<T>() == TN_SCALAR_I128, Int128Argument, T>;

template <class T> TN_INLINE T from_helper_argument(HelperArgument<T> passed) noexcept {
    if constexpr (scalar_of<T>() == TN_SCALAR_I128)
        return __builtin_bit_cast(T, passed);
    else
        return passed; // NOLINT(*-return-const-ref-from-parameter): the referent outlives the call.
}

template <class Pointer> struct HelperTraits {
    static_assert(sizeof(Pointer) == 0, "tenon: a helper must be a free or static function");
};

template <bool Noexcept, class R, class... A> struct HelperTraits<R (*)(A...) noexcept(Noexcept)> {
    using Result = R;
    using Signature = R(A...);

    // Calls Function and turns an exception into tn_raise, since no exception may pass through
    // generated code.
    template <auto Function> TN_HIDDEN static R call(HelperArgument<A>... arguments) noexcept {
        try {
            return Function(from_helper_argument<A>(arguments)...);
        } catch (...) {
            raise_current_exception();
        }
        return R();
    }
};

template <auto Function>
using HelperSignature = typename HelperTraits<decltype(Function)>::Signature;

template <auto Function> struct HelperDescription {
    const char* name;
    std::uint32_t flags = 0;
};

template <auto Function>
constexpr void write_helper_signature(const HelperDescription<Function>& helper, Writer& out) {
    HelperSignatureWriter<HelperSignature<Function>>().write(out);
    if (helper.flags & TN_HELPER_NO_WRITE_GLOBALS) out << " no_write_globals";
    if (helper.flags & TN_HELPER_NO_READ_GLOBALS) out << " no_read_globals";
    if (helper.flags & TN_HELPER_NO_SIDE_EFFECTS) out << " no_side_effects";
    if (helper.flags & TN_HELPER_NO_RETURN) out << " no_return";
}

template <auto Function, class Use>
TN_HIDDEN void with_descriptor(const HelperDescription<Function>& helper, Use use) {
    // The longest signature, with 12 i128 arguments and every flag, has 128 bytes.
    char signature[160] = {};
    Writer out{signature};
    write_helper_signature(helper, out);
    use(tn_helper_desc{
        sizeof(tn_helper_desc), helper.name, signature,
        reinterpret_cast<tn_fn>(&HelperTraits<decltype(Function)>::template call<Function>),
        reinterpret_cast<tn_fn>(Function)});
}

} // namespace tenon::detail
