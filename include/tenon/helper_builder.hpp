// Describing a plain function as a helper, for TENON_EXPORT or Runtime::add_helper:
//
//     TENON_EXPORT(tenon::helper<&gcd>("demo.gcd").no_read_globals().no_side_effects());
#pragma once

#include <tenon/detail/helper.hpp>

namespace tenon {

// Describes a helper, whose signature follows from the function's type. Each method adds a promise
// that lets generated code do less work around a call. "Globals" are the variables declared with
// CodeCache::add_global.
template <auto Function> class HelperBuilder : public detail::HelperDescription<Function> {
public:
    constexpr explicit HelperBuilder(const char* helper_name)
        : detail::HelperDescription<Function>{helper_name} {}

    constexpr HelperBuilder no_write_globals() const { return with(TN_HELPER_NO_WRITE_GLOBALS); }

    // Promises that the helper neither reads nor writes globals.
    constexpr HelperBuilder no_read_globals() const { return with(TN_HELPER_NO_READ_GLOBALS); }

    // Promises that the helper changes nothing and never throws, so a call whose result is unused
    // may be dropped.
    constexpr HelperBuilder no_side_effects() const { return with(TN_HELPER_NO_SIDE_EFFECTS); }

    // Promises that the helper always throws.
    constexpr HelperBuilder no_return() const {
        static_assert(std::is_void_v<typename detail::HelperTraits<decltype(Function)>::Result>,
                      "tenon: a helper that does not return must have the result void");
        return with(TN_HELPER_NO_RETURN);
    }

private:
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
