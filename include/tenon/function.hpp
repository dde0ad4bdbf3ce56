// Function, a closure that can be passed between binaries.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <tenon/detail/crossing.hpp>
#include <tenon/detail/handle.hpp>
#include <tenon/function.h>

namespace tenon {

template <class Signature> class Function;

// A shared handle to a callable, which may be move-only. It keeps the plugin that created it
// mapped.
//
// If an object's code creates a Function that captures anything, Tenon assumes that it points into
// that object. The Function then keeps the object alive, and no reload can move the object to new
// code while the Function exists. An object that stores such a Function in itself is therefore
// never destroyed. The exception is a Function created by the start hook, which retains the object
// only during each call.
template <class R, class... A> class Function<R(A...)> {
public:
    Function() = default;
    Function(std::nullptr_t) noexcept {}

    template <class F>
        requires(!std::is_same_v<F, Function> &&
                 std::is_invocable_r_v<R, F&, std::remove_cvref_t<A>...>)
    TN_HIDDEN Function(F callable) {
        if constexpr (std::is_pointer_v<F>)
            if (!callable) return;
        constexpr bool detached = std::is_empty_v<F> || std::is_pointer_v<F>;
        const tn_shape shape = detail::shape_of<R(A...)>();
        const tn_function_desc desc{sizeof desc,
                                    shape,
                                    detached ? TN_FUNCTION_DETACHED : 0,
                                    reinterpret_cast<tn_fn>(&detail::thunk<Target<F>, R, A...>),
                                    &detail::invoker<Target<F>, R, A...>,
                                    new F(std::move(callable)),
                                    &Target<F>::destroy};
        tn_object* made = nullptr;
        tn_error* error = nullptr;
        if (tn_function_new(&tn_this_module, &desc, &made, &error) != TN_OK) {
            desc.destroy(desc.context);
            detail::throw_error(error);
        }
        handle_ = detail::Handle(made);
    }

    // Calls the callable on this thread. Copies of the Function share one callable, without a lock.
    // An exception from the callable arrives as an Error. Also throws if the Function is null, or
    // if an object's code created the Function and that object's state has since been destroyed.
    // NOLINTNEXTLINE(*-unnecessary-value-param): the parameters are those of the signature.
    R operator()(A... arguments) const {
        [[maybe_unused]] detail::Scratch scratch;
        return call(detail::to_wire(arguments, scratch)...);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_object* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return handle_.get(); }

private:
    friend struct detail::Codec<Function>;

    template <class F> struct TN_HIDDEN Target {
        template <class... B> static R call(void* context, B&&... arguments) {
            return static_cast<R>((*static_cast<F*>(context))(std::forward<B>(arguments)...));
        }
        static void destroy(void* context) noexcept { delete static_cast<F*>(context); }
    };

    template <class... W> R call(W... wires) const {
        tn_fn code = nullptr;
        void* context = nullptr;
        tn_error* error = nullptr;
        tn_frame* const frame =
            tn_function_enter(handle(), detail::shape_of<R(A...)>(), &code, &context, &error);
        if (!frame) detail::throw_error(error);
        return detail::call_and_leave<R>(frame, code, context, wires...);
    }

    detail::Handle handle_;
};

template <class F>
Function(F) -> Function<typename detail::MethodTraits<decltype(&F::operator())>::Signature>;
template <class R, class... A> Function(R (*)(A...)) -> Function<R(A...)>;

template <class Signature> struct detail::Codec<Function<Signature>> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void write(Writer& out) {
        SignatureWriter<Signature>().write(out << "fn<");
        out << '>';
    }
    static tn_value lend(const Function<Signature>& function, Scratch&) {
        return tn_value_handle(TN_KIND_FUNCTION, function.handle());
    }
    static Function<Signature> read(tn_value value) {
        Function<Signature> function;
        function.handle_ = Handle::share(value.as.object);
        return function;
    }
};

} // namespace tenon
