// Describes the members that start afresh. Their values are not carried, but libtenon must know of
// their pointers, their threads and their locks.
#pragma once

#include <tenon/detail/pointers.hpp>

namespace tenon::detail {

// Tells whether an M may hold a std::thread, within a few levels of containers and structs.
template <class M, int Levels = 4> constexpr bool may_hold_thread() {
    if constexpr (Levels == 0 || !(std::is_class_v<M> || std::is_array_v<M>))
        return false;
    else if constexpr (std::is_array_v<M>)
        return may_hold_thread<std::remove_extent_t<M>, Levels - 1>();
    else if constexpr (is_std_named<M>("array", "vector", "deque", "list", "optional",
                                       "unique_ptr"))
        return may_hold_thread<Argument<M>, Levels - 1>();
    else if constexpr (is_std<M> || !is_complete<M>)
        return is_std_named<M>("thread", "jthread");
    else
        return []<class... F>(List<F...>) {
            return (... || may_hold_thread<TypeOf<F>, Levels - 1>());
        }(FieldsOf<M>());
}

template <class F, class T> TN_HIDDEN bool is_field_running(const T& owner) noexcept;

// Returns true if `value` is a std::thread that has not been joined, or holds one.
template <class M> TN_HIDDEN bool is_running(const M& value) noexcept {
    if constexpr (!may_hold_thread<M>()) {
        return false;
    } else if constexpr (is_std_named<M>("thread", "jthread")) {
        return value.joinable();
    } else if constexpr (is_std_named<M>("optional", "unique_ptr")) {
        if constexpr (std::is_array_v<Argument<M>>)
            return false;
        else
            return value && is_running(*value);
    } else if constexpr (is_std<M> || std::is_array_v<M>) {
        for (const auto& each : value)
            if (is_running(each)) return true;
        return false;
    } else {
        return [&]<class... F>(List<F...>) {
            return (... || is_field_running<F>(value));
        }(FieldsOf<M>());
    }
}

template <class F, class T> TN_HIDDEN bool is_field_running(const T& owner) noexcept {
    if constexpr (!std::is_reference_v<typename F::Type> && requires { F::of(owner); })
        return is_running(F::of(owner));
    return false;
}

// The functions of the tn_native_fresh for the member F of the class T.
template <class T, class F> struct TN_HIDDEN FreshAccess {
    using M = TypeOf<F>;

    static const T& owner(const void* self) noexcept { return *static_cast<const T*>(self); }

    static bool any_pointer(const void* self, const tn_native_probe* probe) noexcept {
        return PointerSearch{*probe}.in_field<F>(owner(self));
    }
    static bool is_running(const void* self) noexcept { return is_field_running<F>(owner(self)); }
    static bool try_lock(const void* self) noexcept {
        return const_cast<M&>(F::of(owner(self))).try_lock();
    }
    static void unlock(const void* self) noexcept { const_cast<M&>(F::of(owner(self))).unlock(); }
    static bool contains(const void* self, std::uintptr_t address) noexcept {
        const auto* const member = __builtin_addressof(F::of(owner(self)));
        return address - reinterpret_cast<std::uintptr_t>(member) < sizeof(M);
    }

    static constexpr tn_native_fresh describe() {
        tn_native_fresh made{F::name(), nullptr, nullptr, nullptr, nullptr, nullptr};
        if constexpr (std::is_reference_v<M>) {
            made.any_pointer = any_pointer;
        } else if constexpr (is_lock<M>()) {
            if constexpr (requires(M& lock) { lock.try_lock(); })
                made.try_lock = try_lock, made.unlock = unlock;
        } else {
            if constexpr (!has_no_pointers<M> && !starts_afresh<M>())
                made.any_pointer = any_pointer;
            if constexpr (may_hold_thread<M>()) made.is_running = is_running;
            if constexpr (std::is_class_v<M> && !is_std<M> &&
                          !std::is_trivially_destructible_v<M> && !is_tenons<M>)
                made.contains = contains;
        }
        return made;
    }
};

template <class T, class F>
TN_HIDDEN inline constexpr tn_native_fresh fresh_functions = FreshAccess<T, F>::describe();

// Tells whether F is a fresh member of T that has a description.
template <class T, class F> constexpr bool is_described_as_fresh() {
    if constexpr (role_of<F> == Role::Fresh && std::is_class_v<T> &&
                  !std::is_arithmetic_v<typename F::Type>)
        return requires(const T& owner) { F::of(owner); };
    return false;
}

template <class T, class... F>
TN_HIDDEN inline constexpr const tn_native_fresh* fresh_list[] = {&fresh_functions<T, F>...,
                                                                  nullptr};

// Returns the value for tn_native::fresh.
template <class T, class... All> constexpr const tn_native_fresh* const* list_fresh(List<All...>) {
    return []<class... F>(List<F...>)
               -> const tn_native_fresh* const* {
        if constexpr (sizeof...(F) > 0) return fresh_list<T, F...>;
        return nullptr;
    }(decltype((List<>() + ... +
                std::conditional_t<is_described_as_fresh<T, All>(), List<All>, List<>>()))());
}

} // namespace tenon::detail
