// The handle to a helper. helper_builder.hpp declares one.
#pragma once

#include <span>
#include <string>

#include <tenon/detail/scalar.hpp>
#include <tenon/helper.h>

namespace tenon {
namespace detail {
using HelperHandle = Counted<tn_helper, tn_helper_retain, tn_helper_release>;
} // namespace detail

struct HelperInfo {
    std::string name;
    std::string signature; // Without aliases or flags.
    std::uint32_t flags;   // TN_HELPER_NO_WRITE_GLOBALS and the others, with those they imply.
};

// A shared handle, which any thread may use. It keeps no plugin mapped: using it throws while its
// plugin is not there. With a Signature such as `int(int, int)`, generated code that calls it is
// checked as your program compiles.
template <class Signature = void> class Helper {
public:
    Helper() = default;

    // Of the code that it has now. This is a use, and may load its plugin.
    HelperInfo info() const {
        struct Pinned {
            ~Pinned() { tn_helper_unpin(code); }
            const tn_helper_code* code = nullptr;
        } pinned;
        checked(tn_helper_pin, handle(), &pinned.code);
        return {pinned.code->name, pinned.code->signature, pinned.code->flags};
    }

    // Dynamic calls. They throw what the helper raises, and if an argument does not convert.
    template <class... A> Value operator()(A&&... arguments) const {
        return detail::call_dynamic(caller(), detail::address_or_value(arguments)...);
    }
    Value call_with(std::span<const Value> arguments) const {
        return detail::call_dynamic_with(caller(), arguments);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Borrowed, for the C API.
    tn_helper* handle() const noexcept { return helper_.get(); }

private:
    friend class Plugin;
    friend class Runtime;

    template <class Find, class... Args> static Helper found_by(Find find, Args... args) {
        tn_helper* found = nullptr;
        checked(find, args..., &found);
        Helper helper;
        helper.helper_ = detail::HelperHandle(found);
        return helper;
    }

    auto caller() const noexcept {
        return [this](auto... args) { return tn_helper_call(handle(), args...); };
    }

    detail::HelperHandle helper_;
};

} // namespace tenon
