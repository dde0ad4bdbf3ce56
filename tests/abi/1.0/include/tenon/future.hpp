// The results of work on a queue.
#pragma once

#include <type_traits>

#include <tenon/future.h>
#include <tenon/group.hpp>

namespace tenon {

namespace detail {

// Work that returns a future gives that future's result.
template <class R> struct Flattened {
    using Type = Future<R>;
};
template <class R> struct Flattened<Future<R>> : Flattened<R> {};

// `function` is a C function whose last parameters are the function, the future and the error.
template <class... A, class F, class Start, class... Args>
TN_HIDDEN auto start_future(F& code, Start function, Args... args) {
    using Result = std::remove_cvref_t<std::invoke_result_t<F&, A...>>;
    const Function<Result(A...)> shared(std::move(code));
    return make<typename Flattened<Result>::Type>(function, args..., shared.handle());
}

template <class Interface, class R, class... Declared, class... Given>
auto call_async(const Object& object, const char* method, R (*)(Declared...),
                const Given&... arguments) {
    static_assert(sizeof...(Given) == sizeof...(Declared),
                  "tenon: the method takes another number of arguments");
    return typename Flattened<R>::Type(
        object.call_async(std::string(interface_name<Interface>()) + '.' + method,
                          static_cast<const Passed<Declared, Given>&>(arguments)...));
}

} // namespace detail

// Copies share one result. An error that nobody has asked for when the last has gone is passed to
// the runtime's error handler.
template <class T> class Future : public Awaitable {
public:
    Future() = default;
    explicit Future(Ref<> object) : Awaitable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_FUTURE; }

    // Waits. What the work has thrown arrives as an Error. It drains no queue, so it never returns
    // if the work needs this thread. It may be called again.
    T get() const {
        tn_value given{};
        checked(tn_future_get, handle(), &given);
        [[maybe_unused]] const Value result = Value::adopt(given);
        if constexpr (!std::is_void_v<T>) return result.as<T>();
    }

    // Runs the code on the queue, with the result if it takes one, and gives a Future of what that
    // returns. After an error the code is skipped, and that future gets the error.
    template <class F> TN_HIDDEN auto then(const Queue& queue, F code) const {
        if constexpr (std::is_invocable_v<F&>)
            return detail::start_future(code, tn_future_then, handle(), queue.handle());
        else
            return detail::start_future<T>(code, tn_future_then, handle(), queue.handle());
    }
};

template <class F> auto Queue::submit(F task) const {
    return detail::start_future(task, tn_queue_submit, handle());
}

template <class... A>
Future<Value> Object::call_async(detail::Name method, const A&... arguments) const {
    [[maybe_unused]] detail::Scratch scratch;
    const detail::Lent<sizeof...(A)> lent = {detail::lend_argument(arguments, scratch)...};
    return detail::make<Future<Value>>(tn_object_call_async, object_, method.c_str(), lent,
                                       sizeof...(A));
}

template <auto Method, class... A> auto Object::call_async(const A&... arguments) const {
    using Traits = detail::MethodTraits<decltype(Method)>;
    using Interface = typename Traits::Class;
    return detail::call_async<Interface>(
        *this, detail::MethodsOf<Interface>::template name_of<Method>(),
        static_cast<typename Traits::Signature*>(nullptr), arguments...);
}

} // namespace tenon
