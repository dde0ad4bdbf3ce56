// Fills in a tn_native for each C++ type, through which libtenon's converter reads and writes it.
#pragma once

#include <new>

#include <tenon/detail/fresh.hpp>
#include <tenon/detail/obstacle.hpp>

namespace tenon::detail {

// Runs `code`, and returns what it throws as an error.
template <class Code> TN_HIDDEN tn_error* error_from(Code code) noexcept {
    try {
        code();
        return nullptr;
    } catch (...) {
        return error_for_current_exception();
    }
}

template <class T> struct TN_HIDDEN NativeOf {
    static const tn_native value;
};

template <class... P>
TN_HIDDEN inline constexpr const tn_native* native_parts[] = {&NativeOf<P>::value..., nullptr};

// The functions of the tn_native of T. Each is compiled only if T's sort uses it.
template <class T> struct TN_HIDDEN Access {
    static constexpr Sort sort = sort_of<T>();
    static constexpr bool is_expected = is_std_named<T>("expected");

    static T& of(const void* self) noexcept { return *static_cast<T*>(const_cast<void*>(self)); }

    static auto& items(const void* self) noexcept { return container_of(of(self)); }

    static tn_error* construct(void* self) noexcept {
        return error_from([self] { ::new (self) T(); });
    }
    static void destroy(void* self) noexcept { of(self).~T(); }
    static void swap(void* one, void* other) noexcept {
        using std::swap;
        swap(of(one), of(other));
    }

    static tn_error* check() noexcept {
        using Check = Completeness<T, FieldsOf<T>>;
        return error_from([] {
            if constexpr (Check::needs_object) {
                const T object = T();
                Check::run(&object);
            } else {
                Check::run(nullptr);
            }
        });
    }

    static tn_value get(const void* self) noexcept {
        Scratch unused;
        return Codec<T>::lend(of(self), unused);
    }
    static tn_error* set(void* self, tn_value value) noexcept {
        return error_from([&] { of(self) = Codec<T>::read(value); });
    }

    static tn_error* pack(const void* self, void* part) noexcept {
        return error_from([&] {
            if constexpr (std::is_move_assignable_v<PackedAs<T>>)
                Access<PackedAs<T>>::of(part) = Packer<T>::pack(of(self));
            else
                static_assert(sizeof(T) == 0,
                              "tenon: pack() must return a type that can be assigned");
        });
    }
    static tn_error* unpack(void* self, void* part) noexcept {
        if constexpr (sort == Sort::Token)
            return error_from([&] { HandleTraits<T>::copy(of(self), of(part)); });
        else
            return error_from([&] { Packer<T>::unpack(of(self), Access<PackedAs<T>>::of(part)); });
    }

    static std::size_t count(const void* self) noexcept {
        if constexpr (is_expected)
            return of(self).has_value() ? 0 : 1;
        else if constexpr (sort == Sort::Variant)
            return of(self).index();
        else if constexpr (sort == Sort::Optional)
            return of(self) ? 1 : 0;
        else
            return static_cast<std::size_t>(std::ranges::distance(items(self)));
    }

    static constexpr bool is_contiguous =
        sort == Sort::Array ||
        is_std_named<T>("vector", "basic_string", "wstring", "u8string", "u16string", "u32string");

    static void locate(const void* self, const void** out) noexcept {
        if constexpr (sort == Sort::Record) {
            [&]<class... F>(List<F...>) {
                ((*out++ = static_cast<const char*>(self) + F::template offset<T>()), ...);
            }(CarriedFields<T>());
        } else if constexpr (sort == Sort::Tuple || sort == Sort::Variant) {
            locate_by_index(of(self), out, indices());
        } else if constexpr (sort == Sort::Optional) {
            *out = __builtin_addressof(*of(self)); // NOLINT(*-optional-access): count() is 1.
        } else if constexpr (is_contiguous) {
            *out = std::data(of(self));
        } else {
            for (const auto& each : items(self)) {
                if constexpr (sort == Sort::Map) {
                    *out++ = __builtin_addressof(each.first);
                    *out++ = __builtin_addressof(each.second);
                } else {
                    *out++ = __builtin_addressof(each);
                }
            }
        }
    }

    static constexpr auto indices() {
        return []<class... P>(List<P...>) {
            return std::index_sequence_for<P...>();
        }(parts_of<T, sort>());
    }

    template <std::size_t... I>
    static void locate_by_index([[maybe_unused]] const T& whole, [[maybe_unused]] const void** out,
                                std::index_sequence<I...>) noexcept {
        using std::get;
        if constexpr (is_expected) {
            *out = whole.has_value() ? static_cast<const void*>(&whole)
                                     : __builtin_addressof(whole.error());
            if constexpr (!std::is_void_v<Argument<T>>)
                if (whole.has_value()) *out = __builtin_addressof(*whole);
        } else if constexpr (sort == Sort::Variant) {
            ((whole.index() == I ? void(*out = get_if<I>(&whole)) : void()), ...);
        } else {
            ((*out++ = __builtin_addressof(get<I>(whole))), ...);
        }
    }

    static tn_error* prepare(void* self, std::size_t count) noexcept {
        return error_from([&] {
            auto& whole = items(self);
            if constexpr (is_expected) {
                whole = count == 0 ? T() : T(typename T::unexpected_type(typename T::error_type()));
            } else if constexpr (sort == Sort::Variant) {
                choose(whole, count, indices());
            } else if constexpr (sort == Sort::Optional) {
                set_presence(whole, count > 0);
            } else if constexpr (is_std_named<T>("vector")) {
                whole = T(count, whole.get_allocator()); // Resizing would need movable elements.
            } else {
                whole.clear();
                if constexpr (sort == Sort::Sequence)
                    whole.resize(count);
                else if constexpr (requires { whole.reserve(count); })
                    whole.reserve(count);
            }
        });
    }

    // Content that a constructor has made stays, since its fresh fields have their values from
    // there.
    static void set_presence(T& optional, bool is_present) {
        if (!is_present) return optional.reset();
        if constexpr (is_std_named<T>("optional")) {
            if (!optional) optional.emplace();
        } else if (!optional) {
            optional.reset(new Argument<T>()); // NOLINT(*-at-new): prepare() catches.
        }
    }

    template <std::size_t... I>
    static void choose(T& variant, std::size_t index, std::index_sequence<I...>) {
        ((index == I ? void(variant.template emplace<I>()) : void()), ...);
    }

    static tn_error* insert(void* self, void* key, void** added) noexcept {
        return error_from([&] {
            T& whole = of(self);
            const std::size_t before = whole.size();
            using Key = typename T::key_type;
            *added = self;
            if constexpr (sort == Sort::Map) {
                *added = __builtin_addressof(
                    whole.try_emplace(whole.end(), std::move(*static_cast<Key*>(key)))->second);
            } else if constexpr (requires { typename T::mapped_type; }) {
                auto& entry = *static_cast<typename T::value_type*>(key);
                whole.emplace_hint(whole.end(), std::move(const_cast<Key&>(entry.first)),
                                   std::move(entry.second));
            } else {
                whole.emplace_hint(whole.end(), std::move(*static_cast<Key*>(key)));
            }
            if (whole.size() == before) *added = nullptr;
        });
    }

    static constexpr tn_native describe() {
        tn_native made{};
        made.size = sizeof(T);
        made.alignment = alignof(T);
        if constexpr (!std::is_array_v<T>) {
            made.construct = construct;
            if constexpr (!std::is_trivially_destructible_v<T>) made.destroy = destroy;
        }
        if constexpr (sort != Sort::Simple)
            describe_parts(made, parts_of<T, sort>());
        else if constexpr (!is_plain<T>)
            made.form = TN_NATIVE_WHOLE, made.get = get, made.set = set, made.swap = swap;
        if constexpr (std::is_class_v<T>) describe_sharing(made, typename Arguments<T>::Types());
        return made;
    }

    template <class... P> static constexpr void describe_parts(tn_native& made, List<P...>) {
        made.parts = native_parts<P...>;
        if constexpr (sort == Sort::Record) {
            if constexpr (!is_visible<T>) made.check = check;
            made.fresh = list_fresh<T>(FieldsOf<T>());
        }
        if constexpr (sort != Sort::Record && std::is_swappable_v<T>) made.swap = swap;
        if constexpr (sort == Sort::Token) {
            made.form = TN_NATIVE_HANDLE, made.unpack = unpack;
        } else if constexpr (sort == Sort::Packed) {
            made.form = TN_NATIVE_PACKED, made.pack = pack, made.unpack = unpack;
        } else {
            made.form = is_contiguous ? TN_NATIVE_CONTIGUOUS : TN_NATIVE_PARTS;
            made.locate = locate;
            if constexpr (sort != Sort::Record && sort != Sort::Tuple && sort != Sort::Array)
                made.count = count, made.prepare = prepare;
            if constexpr (sort == Sort::Set || sort == Sort::Bag || sort == Sort::Map)
                made.insert = insert;
        }
    }

    // Says when another binary may use a T's memory. A set or a map is in an order that only the
    // standard library's own comparisons of numbers and strings are sure to keep.
    template <class... A> static constexpr void describe_sharing(tn_native& made, List<A...>) {
        // A polymorphic object points to a table in the binary that made it.
        bool is_private = HasRepresentation<T> || std::is_polymorphic_v<T> || is_lock<T>();
        if constexpr (is_std<T>) {
            Hash name;
            name << TENON_DETAIL_LIBRARY << (std::is_same_v<T, std::string> ? Word{} : name_of<T>);
            if constexpr (requires { typename T::key_type; })
                is_private |=
                    !std::is_scalar_v<Argument<T>> && !std::is_same_v<Argument<T>, std::string>;
            if constexpr (sort >= Sort::Sequence && sort <= Sort::Map && sort != Sort::Array) {
                std::size_t index = 0;
                const std::size_t elements = requires { typename T::mapped_type; } ? 2 : 1;
                ((index++ < elements ? void()
                                     : void((name << name_of<A>,
                                             is_private |= !is_std<A> || !std::is_empty_v<A>))),
                 ...);
            }
            is_private |= is_std_named<T>("priority_queue");
            made.name = name.value;
        } else if constexpr (sort == Sort::Record) {
            // A member that is not carried must not change hands, and its layout is not described.
            is_private |= !std::is_same_v<decltype(data_among(FieldsOf<T>())), CarriedFields<T>>;
        } else if constexpr (sort == Sort::Token) {
            is_private = true;
        } else if constexpr (requires { Codec<T>::identity; }) {
            made.identity = Codec<T>::identity;
            is_private = requires { requires Codec<T>::is_private; };
        }
        if (is_private) made.flags = TN_NATIVE_PRIVATE;
    }

    // Gives those of the F that are members, and not only names that are dropped or renamed.
    template <class... F>
    static auto data_among(List<F...>)
        -> decltype((List<>() + ... +
                     std::conditional_t<F::role <= Role::Kept, List<F>, List<>>()));
};

// If T has an obstacle, the compiler has reported that already, and this adds no further errors.
template <class T> constexpr tn_native describe_native() {
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8)
        return Access<T>::describe();
    else if constexpr (obstacle_to<T, true>.why == Why::None)
        return Access<T>::describe();
    else
        return {};
}

template <class T> constinit const tn_native NativeOf<T>::value = describe_native<T>();

// The signature of T, which only an object's state may have.
template <class T> struct UncheckedSignature {
    constexpr void write(Writer& out) const { write_type<T>(out); }
};
template <class T>
TN_HIDDEN inline constexpr auto stored_signature = text_of<UncheckedSignature<T>>();

template <class T>
TN_HIDDEN inline constinit tn_native_type native_type = {
    &NativeOf<T>::value, stored_signature<T>.chars,
    static_cast<void* (*)(std::size_t)>(&::operator new), 0, 0};

template <class T>
TN_HIDDEN TN_INLINE tn_native_ref native_ref(const T& object, bool may_move) noexcept {
    return {reinterpret_cast<std::uintptr_t>(&native_type<T>) + (may_move ? 1 : 0),
            const_cast<T*>(__builtin_addressof(object))};
}

// Returns true if the object that another binary has passed can be used as a T.
template <class T> TN_HIDDEN TN_INLINE bool is_usable_as(tn_native_ref given) noexcept {
    auto* const theirs =
        reinterpret_cast<tn_native_type*>(given.type & ~std::uintptr_t{1}); // NOLINT(*-int-to-ptr)
    const std::uint64_t one = __atomic_load_n(&theirs->layout, __ATOMIC_RELAXED);
    const std::uint64_t other = __atomic_load_n(&native_type<T>.layout, __ATOMIC_RELAXED);
    return TN_LIKELY(one & other & 1) ? one == other : tn_native_agrees(theirs, &native_type<T>);
}

} // namespace tenon::detail
