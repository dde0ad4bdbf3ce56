// Checks that a list names every data member of a class whose members C++20 cannot show. Each
// compiler offers something else to compare: Clang can count the members, and GCC can tell which of
// an object's bits are data.
#pragma once

#include <tenon/detail/fields.hpp>
#include <tenon/error.hpp>

namespace tenon::detail {

#define TENON_DETAIL_UNLISTED                                                                   \
    "is in no TENON_STATE, so a reload would lose it; list it there as it is, in TENON_KEEP() " \
    "or in TENON_FRESH(), or list its base class in TENON_BASE()"

#ifdef __clang__

// Counts the members in the calls that __builtin_dump_struct makes, and notes the first whose name
// is not among `listed`. It skips the members of members, which the builtin also visits.
struct MemberCounter {
    template <class... A> constexpr void operator()(const char* format, const A&... arguments) {
        const std::string_view text = format;
        if (skipped > 0) skipped += (text == " {\n") - (text == "%s}\n");
        if constexpr (sizeof...(A) >= 3) {
            if (skipped == 0) note(arguments...);
            if (text.ends_with('=') && skipped == 0) is_entering = true;
        } else if (std::exchange(is_entering, false)) {
            skipped = 1;
        }
    }

    constexpr void note(const char* /*indent*/, const char* /*type*/, const char* name,
                        const auto&...) {
        ++count;
        bool is_listed = false;
        for (const char* const* each = listed; each && *each; ++each)
            is_listed |= is_same_text(*each, name);
        if (!is_listed && !*unlisted) unlisted = name;
    }

    const char* const* listed = nullptr;
    std::size_t count = 0;
    const char* unlisted = "";
    int skipped = 0;
    bool is_entering = false;
};

template <class T>
TN_HIDDEN constexpr MemberCounter count_members(const T& object,
                                                const char* const* listed = nullptr) {
    MemberCounter counter{listed};
    __builtin_dump_struct(__builtin_addressof(object), counter); // NOLINT(*-parentheses)
    counter.listed = nullptr;
    return counter;
}

// Returns the name of a member of `object` that is not among F, or an empty string.
template <class T, class... F>
TN_HIDDEN constexpr const char* find_unlisted(const T& object, List<F...>) {
    const char* const names[] = {F::name()..., nullptr};
    const auto weight = [&]<class One>(List<One>) -> std::size_t {
        if constexpr (requires { One::is_base; })
            return count_members((const typename One::Type&)object) // NOLINT(*-cast)
                .count;                                             // The base may be private.
        else
            return One::role <= Role::Kept ? 1 : 0;
    };
    const MemberCounter all = count_members(object, names);
    return all.count <= (std::size_t{0} + ... + weight(List<F>())) ? ""
           : *all.unlisted                                         ? all.unlisted
                                                                   : "that a base class also has";
}

template <class T, class Fields> struct UnlistedName {
    constexpr void write(Writer& out) const { out << find_unlisted(unbuilt<T>.object, Fields()); }
};

template <Literal Member> constexpr bool is_listed = sizeof Member.chars == 1;

template <Literal Member> constexpr void must_be_listed() {
    static_assert(is_listed<Member>, "tenon: this data member " TENON_DETAIL_UNLISTED);
}

// Visiting a reference, a bit-field or a virtual base reads the object, so a class with any of
// those can only be checked once an object exists.
template <class T, class Fields> struct Completeness {
    static constexpr bool needs_object = !requires {
        typename std::bool_constant<(find_unlisted(unbuilt<T>.object, Fields()), true)>;
    };
    static constexpr bool needs_run = false;

    static constexpr bool check() {
        if constexpr (!needs_object)
            return after_checking(must_be_listed<text_of<UnlistedName<T, Fields>>().chars>);
        return true;
    }

    TN_HIDDEN static void run(const T* object) {
        if (const char* const name = object ? find_unlisted(*object, Fields()) : ""; *name)
            throw Error(TN_INVALID_ARGUMENT,
                        std::string("the data member ") + name + " " TENON_DETAIL_UNLISTED);
    }
};

#else

// Returns the number of pointers to virtual tables in a T, or more if it has virtual bases.
template <class T> constexpr std::size_t count_table_pointers();

template <class T, class... Base> constexpr std::size_t count_table_pointers(List<Base...>) {
    const std::size_t in_bases = (std::size_t{0} + ... + count_table_pointers<Base>());
    const bool has_virtual_base = (... || (std::is_convertible_v<T*, Base*> &&
                                           !requires(Base* base) { static_cast<T*>(base); }));
    return in_bases + (has_virtual_base || (in_bases == 0 && std::is_polymorphic_v<T>));
}

template <class T> struct DirectBases {
    using Types = List<__direct_bases(T)...>;
};

template <class T> constexpr std::size_t count_table_pointers() {
    return count_table_pointers<T>(typename DirectBases<T>::Types());
}

template <class T> union Unconstructed {
    Unconstructed() {}  // NOLINT(*-use-equals-default): a defaulted one could be deleted.
    ~Unconstructed() {} // NOLINT(*-use-equals-default)
    std::remove_cv_t<T> object;
};

TN_HIDDEN inline std::size_t count_set_bits(const void* bytes, std::size_t size) noexcept {
    std::size_t count = 0;
    for (std::size_t i = 0; i < size; ++i) {
        const unsigned byte = static_cast<const unsigned char*>(bytes)[i];
        count += byte == 0xff ? 8 : static_cast<std::size_t>(__builtin_popcount(byte));
    }
    return count;
}

// This is madvise(), which is declared here so that plugins need not read its header.
[[gnu::visibility("default")]] int advise_kernel(std::uintptr_t, std::size_t, int) noexcept
    __asm__("madvise");

TN_HIDDEN inline void give_back_pages(const void* bytes, std::size_t size) noexcept {
    constexpr std::size_t page = 1 << 16; // No system has larger pages.
    constexpr int dont_need = 4;
    advise_kernel((reinterpret_cast<std::uintptr_t>(bytes) / page + 1) * page,
                  (size / page - 1) * page, dont_need);
}

// Returns the number of bits in a T that are not padding. GCC clears the padding only of a
// variable, so a T that is too large for the stack is a static.
template <class T> TN_HIDDEN std::size_t count_data_bits() noexcept {
    if constexpr (std::is_reference_v<T> || std::is_void_v<T>) {
        return std::is_void_v<T> ? 0 : 8 * sizeof(void*);
    } else if constexpr (std::has_unique_object_representations_v<T>) {
        return 8 * sizeof(T);
    } else if constexpr (sizeof(T) <= 1 << 20) {
        Unconstructed<T> bytes;
        __builtin_memset(static_cast<void*>(&bytes), 0xff, sizeof bytes);
        __builtin_clear_padding(&bytes);
        return count_set_bits(&bytes, sizeof bytes);
    } else {
        static Unconstructed<T> bytes;
        static const std::size_t count = [] {
            __builtin_memset(static_cast<void*>(&bytes), 0xff, sizeof bytes);
            __builtin_clear_padding(&bytes);
            const std::size_t found = count_set_bits(&bytes, sizeof bytes);
            give_back_pages(&bytes, sizeof bytes);
            return found;
        }();
        return count;
    }
}

template <class T, class F>
constexpr bool is_bit_field = requires(const T& object) { F::has_bits_set(object); };

// Returns the number of bits of data in the member F of a T. C++ does not tell the width of a
// bit-field, so this tries which of an object's bits show in its value.
template <class T, class F> TN_HIDDEN std::size_t count_member_bits() {
    if constexpr (is_bit_field<T, F>) {
        auto* const room = new Unconstructed<T>;
        auto* const bytes = static_cast<unsigned char*>(
            __builtin_memset(static_cast<void*>(room), 0, sizeof *room));
        const auto shows = [&](std::size_t at, unsigned bits) {
            bytes[at] = static_cast<unsigned char>(bits);
            const bool is_seen = F::has_bits_set(room->object);
            bytes[at] = 0;
            return is_seen;
        };
        std::size_t width = 0;
        for (std::size_t at = 0; at < sizeof(T); ++at)
            if (shows(at, 0xff))
                for (int bit = 0; bit < 8; ++bit) width += shows(at, 1U << bit);
        delete room;
        return width;
    } else {
        return count_data_bits<typename F::Type>();
    }
}

template <class M> constexpr std::size_t room_for = sizeof(M);
template <class M> constexpr std::size_t room_for<M&> = sizeof(void*);
template <> inline constexpr std::size_t room_for<void> = 0;

template <class T, class Fields> struct Completeness;

// Sizes alone may prove that a member is missing, or that there is no room for another. Otherwise
// run() counts the bits, for which it needs a variable of the object's size.
template <class T, class... F> struct Completeness<T, List<F...>> {
    template <class One> static constexpr std::size_t pointers_in() {
        if constexpr (requires { One::is_base; }) return count_table_pointers<typename One::Type>();
        return 0;
    }
    static constexpr std::size_t table_bytes =
        sizeof(void*) * (count_table_pointers<T>() - (std::size_t{0} + ... + pointers_in<F>()));
    static constexpr std::size_t aligned(std::size_t size) {
        return (size + alignof(T) - 1) / alignof(T) * alignof(T);
    }

    static constexpr bool is_large = sizeof(T) > 1 << 28;

    // Returns the bytes that a member surely fills. One that is a class may have padding at its
    // end, but only a base class or a member that is marked [[no_unique_address]] shares that.
    template <class One> static constexpr std::size_t filled_by() {
        using M = typename One::Type;
        const bool counts = is_large ? !requires { One::is_base; } : std::is_scalar_v<M>;
        return counts && !is_bit_field<T, One> ? room_for<M> : 0;
    }

    static constexpr bool needs_object = false;
    static constexpr bool needs_run =
        !std::is_empty_v<T> && (table_bytes + ... + filled_by<F>()) < sizeof(T);

    static constexpr bool check() {
        static_assert(std::is_empty_v<T> ||
                          ((table_bytes / sizeof(void*) * aligned(sizeof(void*))) + ... +
                           aligned(room_for<typename F::Type>)) >= sizeof(T),
                      "tenon: a data member of this class " TENON_DETAIL_UNLISTED);
        static_assert(
            !is_large || !needs_run,
            "tenon: GCC cannot check the TENON_STATE of a class of more than 256 MiB; hold "
            "its large members in a std::vector or a std::unique_ptr");
        return true;
    }

    TN_HIDDEN static void run(const T*) {
        if constexpr (needs_run && !is_large)
            if (((8 * table_bytes) + ... + count_member_bits<T, F>()) < count_data_bits<T>())
                refuse();
    }

    [[noreturn]] TN_HIDDEN TN_COLD static void refuse() {
        throw Error(TN_INVALID_ARGUMENT, "a data member of " +
                                             std::string(name_of<T>.text, name_of<T>.size) +
                                             " " TENON_DETAIL_UNLISTED);
    }
};

#endif

} // namespace tenon::detail
