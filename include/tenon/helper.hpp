// Helper, the handle to a plain function that a host or a plugin exports for dynamic calls and
// generated code. To export such a function, see helper_builder.hpp.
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
    std::string signature; // In canonical form, without type aliases or flags.
    std::uint32_t flags;   // TN_HELPER_ flags, including the implied flags.
};

// A shared handle to a helper, which any thread may use. It does not keep the helper's plugin
// mapped, so using it throws while that plugin is unavailable. With a Signature such as
// `int(int, int)`, the C++ compiler checks the operands of Ir::call.
template <class Signature = void> class Helper {
public:
    Helper() = default;

    // Describes the helper's current code. This may load the helper's plugin.
    HelperInfo info() const {
        struct Pinned {
            ~Pinned() { tn_helper_unpin(code); }
            const tn_helper_code* code = nullptr;
        } pinned;
        checked(tn_helper_pin, handle(), &pinned.code);
        return {pinned.code->name, pinned.code->signature, pinned.code->flags};
    }

    // These call the helper. They throw if the helper fails or an argument does not convert.
    template <class... A> Value operator()(A&&... arguments) const {
        return detail::call_dynamic(caller(), detail::address_or_value(arguments)...);
    }
    Value call_with(std::span<const Value> arguments) const {
        return detail::call_dynamic_with(caller(), arguments);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_helper* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return helper_.get(); }

private:
    friend class Plugin;
    friend class Runtime;

    template <class Find, class... Args> static Helper look_up(Find find, Args... args) {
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
