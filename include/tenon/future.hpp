// Future, which holds the result of work on a queue.
#pragma once

#include <type_traits>

#include <tenon/future.h>
#include <tenon/group.hpp>

namespace tenon {

namespace detail {

// Maps the result type R of some work to its Future. Work that returns a Future<T> gives a
// Future<T>, not a nested future.
template <class R> struct Flattened {
    using Type = Future<R>;
};
template <class R> struct Flattened<Future<R>> : Flattened<R> {};

// Wraps the callable `code` in a Function, calls the C function
// `function(args..., wrapped, &future, &error)`, and returns the future. A... are the types of the
// arguments that `code` takes.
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
                          static_cast<const PassedAs<Declared, Given>&>(arguments)...));
}

} // namespace detail

// A handle to a result that may not be ready yet; copies share the result. If the last copy is
// destroyed with an error that nobody has retrieved, the error goes to the runtime's error handler.
template <class T> class Future : public Awaitable {
public:
    Future() = default;
    explicit Future(Ref<> object) : Awaitable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_FUTURE; }

    // Waits for the result, and may be called repeatedly. An exception from the work arrives as an
    // Error. If the work needs the main queue, the thread that drains that queue runs its tasks
    // meanwhile. This throws if the work is behind the calling task in a serial queue.
    T get() const {
        tn_value given{};
        checked(tn_future_get, handle(), &given);
        [[maybe_unused]] const Value result = Value::adopt(given);
        if constexpr (!std::is_void_v<T>) return result.as<T>();
    }

    // Runs `code` on `queue` once the result is ready, passing the result if `code` takes an
    // argument. Returns a Future of what `code` returns. If this future fails, `code` is skipped
    // and the returned future gets the same error.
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
    const detail::ArgumentArray<sizeof...(A)> lent = {detail::lend_argument(arguments, scratch)...};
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
