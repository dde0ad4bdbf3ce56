// Declaring a helper, for TENON_EXPORT or Runtime::add_helper:
//
//     TENON_EXPORT(tenon::helper<&gcd>("demo.gcd").no_read_globals().no_side_effects());
#pragma once

#include <tenon/detail/scalar.hpp>
#include <tenon/helper.h>

namespace tenon {
namespace detail {

// Every compiler passes this as the ABI says an i128 is passed. Clang before 20 does not always
// pass an __int128 so.
struct alignas(16) Halves {
    std::uint64_t words[2];
};

template <class T>
using HelperArgument = std::conditional_t<scalar_of<T>() == TN_SCALAR_I128, Halves, T>;

template <class T> TN_INLINE T received(HelperArgument<T> passed) noexcept {
    if constexpr (scalar_of<T>() == TN_SCALAR_I128)
        return __builtin_bit_cast(T, passed);
    else
        return passed; // NOLINT(*-return-const-ref-from-parameter): it outlives the call.
}

template <class Pointer> struct HelperTraits {
    static_assert(sizeof(Pointer) == 0, "tenon: a helper must be a free or static function");
};

template <bool Noexcept, class R, class... A> struct HelperTraits<R (*)(A...) noexcept(Noexcept)> {
    using Result = R;
    using Signature = R(A...);

    // No exception may pass through generated code.
    template <auto Function> TN_HIDDEN static R call(HelperArgument<A>... arguments) noexcept {
        try {
            return Function(received<A>(arguments)...);
        } catch (...) {
            raise_current_exception();
        }
        return R();
    }
};

template <auto Function>
using HelperSignature = typename HelperTraits<decltype(Function)>::Signature;

} // namespace detail

// The signature follows from the function's type. Each flag is a promise, which lets generated code
// do less; the globals are those of a CodeCache.
template <auto Function> class HelperBuilder {
public:
    constexpr explicit HelperBuilder(const char* helper_name) : name(helper_name) {}

    constexpr HelperBuilder no_write_globals() const { return with(TN_HELPER_NO_WRITE_GLOBALS); }

    // Nor does it write them.
    constexpr HelperBuilder no_read_globals() const { return with(TN_HELPER_NO_READ_GLOBALS); }

    // It changes nothing and never throws, so a call whose result is not used may be left out.
    constexpr HelperBuilder no_side_effects() const { return with(TN_HELPER_NO_SIDE_EFFECTS); }

    // It always throws.
    constexpr HelperBuilder no_return() const {
        static_assert(std::is_void_v<typename Traits::Result>,
                      "tenon: a helper that does not return must have the result void");
        return with(TN_HELPER_NO_RETURN);
    }

    // The rest is for Tenon.
    constexpr void spell(detail::Writer& out) const {
        detail::HelperSpelling<typename Traits::Signature>().spell(out);
        if (flags & TN_HELPER_NO_WRITE_GLOBALS) out << " no_write_globals";
        if (flags & TN_HELPER_NO_READ_GLOBALS) out << " no_read_globals";
        if (flags & TN_HELPER_NO_SIDE_EFFECTS) out << " no_side_effects";
        if (flags & TN_HELPER_NO_RETURN) out << " no_return";
    }

    template <class Use> TN_HIDDEN void describe(Use use) const {
        char signature[160] = {}; // Twelve i128 and every flag take 128.
        detail::Writer out{signature};
        spell(out);
        use(tn_helper_desc{sizeof(tn_helper_desc), name, signature,
                           reinterpret_cast<tn_fn>(&Traits::template call<Function>),
                           reinterpret_cast<tn_fn>(Function)});
    }

    const char* name;
    std::uint32_t flags = 0;

private:
    using Traits = detail::HelperTraits<decltype(Function)>;

    constexpr HelperBuilder with(std::uint32_t flag) const {
        HelperBuilder more = *this;
        more.flags |= flag;
        return more;
    }
};

template <auto Function> constexpr HelperBuilder<Function> helper(const char* name) {
    return HelperBuilder<Function>(name);
}

} // namespace tenon
