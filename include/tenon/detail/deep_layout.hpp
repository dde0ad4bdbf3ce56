// Computes a fingerprint of all the memory that an object owns, as far as the compiler can see. A
// box is opened, and a kept member is handed to new code, only if the fingerprints agree.
#pragma once

#include <tenon/detail/enumerators.hpp>
#include <tenon/detail/pointers.hpp>

namespace tenon::detail {

template <class T, class F>
constexpr bool has_constant_address = requires {
    requires !std::is_abstract_v<T>;
    typename std::bool_constant<(static_cast<void>(F::of(unbuilt<T>.object)), true)>;
};

// Returns how many of the members All lie before the member F in a T. A TENON_STATE may list them
// in any order, so this is what shows that two have changed places.
template <class T, class F, class... All> constexpr std::uint64_t place_among(List<All...>) {
    const auto is_before = []<class Other>(List<Other>) {
        if constexpr (has_constant_address<T, F> && has_constant_address<T, Other>) {
            const void* const one = __builtin_addressof(Other::of(unbuilt<T>.object));
            const void* const other = __builtin_addressof(F::of(unbuilt<T>.object));
            // With this test, Clang also compares members that differ in access or in their class.
            return __builtin_constant_p(one < other) ? one < other : false;
        }
        return false;
    };
    return (std::uint64_t{0} + ... + is_before(List<All>()));
}

struct DeepLayout {
    // `is_owned` is false beyond a raw pointer.
    template <class Qualified> constexpr void add(bool is_owned) {
        using T = std::remove_cv_t<Qualified>;
        if constexpr (std::is_pointer_v<T> || std::is_reference_v<T>) {
            hash << "*";
            add<std::remove_pointer_t<std::remove_reference_t<T>>>(false);
        } else if constexpr (std::is_array_v<T>) {
            hash << std::extent_v<T>;
            add<std::remove_extent_t<T>>(is_owned);
        } else if constexpr (std::is_enum_v<T>) {
            hash << sizeof(T);
            if constexpr (!std::is_same_v<std::underlying_type_t<T>, bool>)
                hash << enumerators_of<T>.chars;
        } else if constexpr (std::is_arithmetic_v<T>) {
            hash << sizeof(T) << std::is_floating_point_v<T> << (std::is_signed_v<T> && !Byte<T>);
        } else if constexpr (std::is_function_v<T>) {
            if constexpr (requires { add_function(static_cast<T*>(nullptr)); })
                add_function(static_cast<T*>(nullptr));
        } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
            const auto [number, is_new] = classes.add(&id_of<T>, is_owned);
            is_new ? add_class<T>(is_owned) : void(hash << number);
        }
    }

    template <class... T> constexpr void add_all(List<T...>, [[maybe_unused]] bool is_owned) {
        (add<T>(is_owned), ...);
    }

    template <class T> constexpr void add_class(bool is_owned) {
        if constexpr (is_std<T>) {
            add_std<T>(is_owned);
        } else if constexpr (!requires { sizeof(T); }) {
            hash << name_of<T>;
        } else if constexpr (requires { tenon_interface(Tag<T>()); }) {
            add_methods<T>(typename decltype(tenon_interface(Tag<T>()))::TenonMethods());
        } else if constexpr (std::is_class_v<T> && (has_listing<T> || has_visible_fields<T>())) {
            hash << sizeof(T) << alignof(T);
            has_code |= is_owned && std::is_polymorphic_v<T>;
            [&]<class... F>(List<F...>) {
                ((F::role <= Role::Kept ? (hash << F::name(), add<typename F::Type>(is_owned))
                                        : void()),
                 ...);
                if constexpr (!has_visible_fields<T>())
                    ((F::role <= Role::Kept ? void(hash << place_among<T, F>(List<F...>()))
                                            : void()),
                     ...);
            }(FieldsOf<T>());
        } else {
            hash << name_of<T> << sizeof(T) << alignof(T) << Arguments<T>::numbers;
            has_code |= is_owned && std::is_polymorphic_v<T> && !is_tenons<T>;
            if (!std::is_trivially_copyable_v<T> && !is_tenons<T>) add_options();
            add_all(typename Arguments<T>::Types(), false);
        }
    }

    template <class T> constexpr void add_std(bool is_owned) {
        if constexpr (is_std_named<T>("allocator", "char_traits", "default_delete", "less",
                                      "greater", "hash", "equal_to")) {
            hash << name_of<T>;
        } else if constexpr (is_std_named<T>("ratio")) {
            hash << static_cast<std::uint64_t>(T::num) << static_cast<std::uint64_t>(T::den);
        } else {
            constexpr bool is_string = std::is_same_v<T, std::string>;
            hash << (is_string ? Word{"string", 6} : name_of<T>) << sizeof(T)
                 << Arguments<T>::numbers;
            if (!is_std_named<T>("array", "pair", "complex", "duration"))
                hash << TENON_DETAIL_LIBRARY;
            // The other classes, such as std::function and std::shared_ptr, hide pointers to code.
            // What a unique_ptr points to is checked when the plugin is reloaded.
            constexpr bool is_pointer = is_std_named<T>("unique_ptr");
            has_code |= is_owned && !is_pointer && sort_of_std<T>() == Sort::Opaque &&
                        !std::is_trivially_copyable_v<T> && !is_file_stream<T> &&
                        !(starts_afresh<T>() && !is_std_named<T>("thread", "jthread"));
            if constexpr (is_pointer) is_owned &= !is_polymorphic<Argument<T>>();
            add_all(typename Arguments<T>::Types(), is_owned);
        }
    }

    // A Ref has one slot for each method of its interface.
    template <class I, template <class, class...> class Methods, class... M>
    constexpr void add_methods(Methods<I, M...>) {
        ((hash << M::name(), add_method(M::template pointer<I>())), ...);
    }
    template <class C, class R, class... A> constexpr void add_method(R (C::*)(A...)) {
        add_all(List<R, A...>(), false);
    }
    template <class C, class R, class... A> constexpr void add_method(R (C::*)(A...) const) {
        add_all(List<R, A...>(), false);
    }

    template <class R, class... A> constexpr void add_function(R (*)(A...)) {
        add_all(List<R, A...>(), false);
    }

    // A class that Tenon cannot look into may allocate according to the compiler's options. Eigen,
    // for one, aligns its memory in another way under AVX or AddressSanitizer.
    constexpr void add_options() {
        hash << TENON_DETAIL_LIBRARY << TN_DETAIL_QUOTE(__AVX__ __AVX512F__ __ARM_FEATURE_SVE)
             << std::uint64_t{TENON_DETAIL_SANITISED};
    }

    Hash hash{};
    bool has_code = false; // True if the object surely holds pointers to its binary's code.
    Records classes{};
};

struct Fingerprint {
    std::uint64_t hash;
    bool has_code;
};

template <class T>
inline constexpr Fingerprint deep_layout_of = [] {
    DeepLayout layout;
    layout.add<T>(true);
    return Fingerprint{layout.hash.value | 1, layout.has_code};
}();

} // namespace tenon::detail
