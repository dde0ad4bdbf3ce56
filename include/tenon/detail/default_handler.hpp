// The C function that runs a method of an interface as the default handler of one of its signals.
#pragma once

#include <utility>

#include <tenon/detail/binding.hpp>
#include <tenon/detail/members.hpp>
#include <tenon/object.h>

namespace tenon::detail {

// Marks a TypeBuilder that describes an interface, and not a class with objects of its own.
struct DeclaresInterface {};

// The emitting object may come from another binary or be written in C, so its state cannot be used
// as an I. The handler runs on a proxy instead, as a call through a Ref<I> would.
template <class I, auto Handler> struct CallDefaultHandler {
    template <class... A> static auto call(void*, A&&... arguments) {
        Proxy<I> proxy;
        proxy.tenon_object = tn_object_self();
        proxy.tenon_slots = detail::bind<I>(proxy.tenon_object);
        return (static_cast<I&>(proxy).*Handler)(std::forward<A>(arguments)...);
    }
};

template <class I, auto Handler>
constexpr Member default_handler(tn_member_kind kind, const char* signal) {
    return code_member<CallDefaultHandler<I, Handler>,
                       typename MethodTraits<decltype(Handler)>::Signature>(kind, signal);
}

} // namespace tenon::detail
