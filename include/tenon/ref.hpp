// The handle to an object.
#pragma once

#include <cstddef>
#include <string_view>

#include <tenon/detail/handle.hpp>
#include <tenon/detail/proxy.hpp>
#include <tenon/value.hpp>

namespace tenon {

class Type;

// A counted reference to an object, bound to the interface I; Ref<> has none. It keeps the object's
// code mapped, and follows the object when that code is replaced.
//
// Like std::shared_ptr, it may be null, and threads may share one while none of them changes it.
// Whatever needs an object throws if it is null.
template <class I = void> class Ref {
public:
    Ref() = default;
    Ref(std::nullptr_t) noexcept {}
    template <class Other>
        requires(std::is_void_v<I> && !std::is_void_v<Other>)
    Ref(Ref<Other> other) noexcept : object_(std::move(other.object_)) {}

    // A typed call. What the object throws arrives as an Error.
    TN_INLINE auto operator->() const
        requires(!std::is_void_v<I>)
    {
        return detail::Arrow<I>(require(), slots_);
    }

    // Whether the object has an optional method: ref.has<&Counter::reset>().
    template <auto Method> bool has() const {
        constexpr std::size_t index = detail::MethodsOf<I>::template index_of<Method>();
        tn_frame* const frame = detail::enter(require());
        const bool present = slots_[index].call != nullptr;
        tn_leave(frame);
        return present;
    }

    // The same object through another interface. Throws if it does not fit; null stays null.
    template <class Other> Ref<Other> as() const { return Ref<Other>::share(handle()); }

    // Calls a method by name. Numbers are converted if they fit.
    template <class... A> Value call(detail::Name method, const A&... arguments) const {
        [[maybe_unused]] detail::Scratch scratch;
        const tn_value lent[] = {detail::lend_argument(arguments, scratch)..., {}};
        tn_value result;
        detail::checked(tn_object_call, handle(), method.c_str(), lent, sizeof...(A), &result);
        return Value::adopt(result);
    }

    template <class T = Value> T get(detail::Name property) const {
        tn_value value;
        detail::checked(tn_object_get, handle(), property.c_str(), &value);
        if constexpr (std::is_same_v<T, Value>)
            return Value::adopt(value);
        else
            return Value::adopt(value).as<T>();
    }

    template <class T> void set(detail::Name property, const T& value) const {
        detail::Scratch scratch;
        detail::checked(tn_object_set, handle(), property.c_str(),
                        detail::lend_argument(value, scratch));
    }

    std::string type_name() const { return tn_object_type_name(require()); }

    void reset() noexcept { object_ = {}; }
    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Whether both are the same object.
    template <class Other> bool operator==(const Ref<Other>& other) const noexcept {
        return handle() == other.handle();
    }
    bool operator==(std::nullptr_t) const noexcept { return !*this; }

    // To and from the C API. Neither moves a reference.
    tn_object* handle() const noexcept { return object_.get(); }
    static Ref share(tn_object* object) {
        const tn_slot* slots = nullptr;
        if (!std::is_void_v<I> && object)
            detail::checked(tn_object_bind, object, detail::view_of<I>(), &slots);
        return {detail::Handle::share(object), slots};
    }

private:
    template <class> friend class Ref;
    friend class Type;

    Ref(detail::Handle object, const tn_slot* slots) noexcept
        : slots_(slots), object_(std::move(object)) {}

    TN_INLINE tn_object* require() const {
        if (TN_UNLIKELY(!handle()))
            detail::throw_error(tn_error_new(TN_INVALID_ARGUMENT, "the object is null"));
        return handle();
    }

    // In this order, assignment is complete before it can run the old object's destructor.
    const tn_slot* slots_ = nullptr;
    detail::Handle object_;
};

// The object whose method, accessor or function is running. Null in constructors and destructors,
// and outside any object.
template <class I = void> Ref<I> self() { return Ref<I>::share(tn_object_self()); }

template <class I> struct detail::Codec<Ref<I>> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void spell(Writer& out) {
        out << "ref";
        if constexpr (!std::is_void_v<I>) out << '<' << interface_name<I>() << '>';
    }
    static tn_value lend(const Ref<I>& ref, Scratch&) {
        return tn_value_handle(TN_KIND_OBJECT, ref.handle());
    }
    static Ref<I> read(tn_value value) { return Ref<I>::share(value.as.object); }
};

} // namespace tenon
