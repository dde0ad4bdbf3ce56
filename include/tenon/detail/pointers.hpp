// Finds the pointers that an object holds, as far as the compiler can see. A reload looks at those
// of kept and fresh members, which must not lead to code or memory that is about to go.
#pragma once

#include <tenon/detail/native.h>
#include <tenon/detail/sort.hpp>

namespace tenon::detail {

template <class T>
constexpr bool is_file_stream = is_std_named<T>("basic_ofstream", "basic_ifstream", "basic_fstream",
                                                "ofstream", "ifstream", "fstream");

template <class T> constexpr bool is_polymorphic() {
    if constexpr (std::is_class_v<T> && is_complete<T>) return std::is_polymorphic_v<T>;
    return false;
}

template <class T>
constexpr bool has_no_pointers = alignof(T) < alignof(void*) || std::is_arithmetic_v<T> ||
                                 std::is_enum_v<T> || is_file_stream<T> || is_lock<T>();

// Returns the container inside a queue or a stack, where it is a protected member. Any other
// object is returned itself.
template <class T> TN_HIDDEN auto& container_of(T& object) noexcept {
    if constexpr (is_std_named<std::remove_const_t<T>>("queue", "stack", "priority_queue")) {
        struct Opened : T {
            static auto& inside(T& adaptor) { return adaptor.*&Opened::c; }
        };
        return Opened::inside(object);
    } else {
        return object;
    }
}

// Each function returns true as soon as the probe accepts a pointer.
struct TN_HIDDEN PointerSearch {
    // Looks at `object`, and at whatever it visibly owns.
    template <class T> bool in(const T& object) const noexcept {
        if constexpr (has_no_pointers<T>)
            return false;
        else if constexpr (std::is_pointer_v<T>)
            return in_pointer(object);
        else if constexpr (std::is_array_v<T>)
            return in_elements(object);
        else if constexpr (is_std<T>)
            return in_standard(object);
        else if constexpr (std::is_class_v<T> && (has_listing<T> || has_visible_fields<T>()))
            return in_fields(object, FieldsOf<T>());
        else
            return in_words(__builtin_addressof(object), sizeof object);
    }

    template <class F, class T> bool in_field(const T& owner) const noexcept {
        if constexpr (!requires { F::of(owner); })
            return false;
        else if constexpr (std::is_reference_v<typename F::Type>)
            return in_pointer(__builtin_addressof(F::of(owner)));
        else
            return in(F::of(owner));
    }

    const tn_native_probe& probe;

private:
    bool in_words(const volatile void* start, std::size_t size) const noexcept {
        const auto* const bytes = static_cast<const char*>(const_cast<const void*>(start));
        for (std::uintptr_t word = 0; size >= sizeof word; size -= sizeof word) {
            __builtin_memcpy(&word, bytes + size - sizeof word, sizeof word);
            if (probe.test(probe.context, word)) return true;
        }
        return false;
    }

    // A raw pointer may dangle, so it is followed at most to its object's virtual table.
    template <class T> bool in_pointer(T* pointer) const noexcept {
        if constexpr (is_polymorphic<T>())
            if (pointer && probe.follows_pointers && in_words(pointer, sizeof(void*))) return true;
        return probe.test(probe.context, reinterpret_cast<std::uintptr_t>(pointer));
    }

    template <class T> bool in_elements(const T& elements) const noexcept {
        if constexpr (!has_no_pointers<std::remove_cvref_t<decltype(*std::begin(elements))>>)
            for (const auto& each : elements)
                if (in(each)) return true;
        return false;
    }

    template <class T, class... F> bool in_fields(const T& object, List<F...>) const noexcept {
        return (std::is_polymorphic_v<T> && in_words(__builtin_addressof(object), sizeof(void*))) ||
               (... || in_field<F>(object));
    }

    template <class T, std::size_t... I>
    bool in_parts([[maybe_unused]] const T& whole, std::index_sequence<I...>) const noexcept {
        using std::get;
        if constexpr (is_std_named<T>("variant"))
            return (... || (whole.index() == I && in(*get_if<I>(&whole))));
        else
            return (... || in(get<I>(whole)));
    }

    template <class T> bool in_standard(const T& object) const noexcept {
        constexpr Sort sort = sort_named(name_of<T>);
        if constexpr (is_std_named<T>("unique_ptr")) {
            // With a deleter of its own, the content is a C library's, and may be uninitialised.
            if constexpr (sort_of_std<T>() == Sort::Optional && is_complete<Argument<T>>)
                if (object && in(*object)) return true;
            return in(object.get()) || in(object.get_deleter());
        } else if constexpr (sort == Sort::Optional) {
            return object && in(*object);
        } else if constexpr (is_std_named<T>("pair", "tuple", "variant")) {
            return [&]<class... P>(List<P...>) {
                return in_parts(object, std::index_sequence_for<P...>());
            }(typename Arguments<T>::Types());
        } else if constexpr (is_std_named<T>("basic_string_view", "string_view", "span")) {
            return in(object.data());
        } else if constexpr (!is_std_named<T>("path") &&
                             requires { container_of(object).begin(); }) {
            return in_elements(container_of(object));
        } else {
            return in_words(__builtin_addressof(object), sizeof object);
        }
    }
};

} // namespace tenon::detail
