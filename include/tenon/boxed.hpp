// Boxed, which passes a C++ object that Tenon cannot describe from one binary to another.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tenon/boxed.h>
#include <tenon/describe.hpp>
#include <tenon/detail/boxed.h>
#include <tenon/detail/handle.hpp>
#include <tenon/detail/note.hpp>
#include <tenon/detail/state.hpp>

// Gives a copyable type a name, so that tenon::Boxed can hold it. Write this after the type's
// definition, in its namespace or the global namespace:
//
//     TENON_BOXED(Mesh, "demo.Mesh/1");
//
// Tenon compares the type's layout between binaries as deeply as it can see, which is through
// aggregates, standard containers and classes with a TENON_STATE. Change the name whenever you
// change the private members of any other class inside it.
#define TENON_BOXED(Type, name)                                                      \
    [[maybe_unused]] constexpr const char* tenon_boxed(::tenon::detail::Tag<Type>) { \
        return name;                                                                 \
    }                                                                                \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME);      \
    static_assert(::tenon::detail::is_complete<Type, ::tenon::detail::Tag<Type>>,    \
                  "tenon: write TENON_BOXED after the type's definition");           \
    TENON_DETAIL_NOTE(                                                               \
        TN_DETAIL_JOIN(tenon_box_, __COUNTER__),                                     \
        ::tenon::detail::BoxRecord{name, ::tenon::detail::deep_layout_of<Type>.hash})

namespace tenon {

// A shared handle to a T. Any binary may hold, clone and pass on a box, because the binary that
// created the T also copies and frees it, and stays mapped until the T is freed. Copies of the
// handle share one T, without a lock.
template <class T> class Boxed {
public:
    Boxed() = default;

    TN_HIDDEN explicit Boxed(T value) {
        T* const data = new T(std::move(value));
        try {
            wrap(TN_BOX_TAKE, data);
        } catch (...) {
            delete data;
            throw;
        }
    }

    // Boxes `value` without copying it or ever freeing it. `value` must stay alive as long as the
    // calling binary is loaded.
    TN_HIDDEN static Boxed of_static(T& value) {
        Boxed box;
        box.wrap(TN_BOX_STATIC, &value);
        return box;
    }

    // These access the T. They throw if the handle is null, or if the binary that created the box
    // lays a T out differently.
    T& operator*() const TN_DETAIL_LIFETIMEBOUND { return *operator->(); }
    TN_HIDDEN T* operator->() const TN_DETAIL_LIFETIMEBOUND {
        void* data = nullptr;
        checked(tn_boxed_open_deep, handle(), layout(), deep_layout(), &data);
        return static_cast<T*>(data);
    }

    // Returns a new box with its own copy of the T.
    Boxed clone() const {
        tn_object* made = nullptr;
        checked(tn_boxed_clone, handle(), &made);
        Boxed box;
        box.handle_ = detail::Handle(made);
        return box;
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_object* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return handle_.get(); }

private:
    friend struct detail::Codec<Boxed>;

    static constexpr const char* name() {
        static_assert(
            requires { tenon_boxed(detail::Tag<T>()); }, "tenon: name this type with TENON_BOXED");
        return tenon_boxed(detail::Tag<T>());
    }

    TN_HIDDEN void wrap(tn_boxing how, const T* data) {
        const tn_boxed_desc desc{sizeof desc, layout(), nullptr, name(), &copy, &destroy};
        tn_object* made = nullptr;
        checked(tn_boxed_new_deep, &tn_this_module, &desc, deep_layout(), how, data, &made);
        handle_ = detail::Handle(made);
    }

    TN_HIDDEN static std::uint64_t deep_layout() noexcept {
        [[maybe_unused]] static const bool is_noted =
            (tn_boxed_note_use(name(), detail::deep_layout_of<T>.hash), true);
        return detail::deep_layout_of<T>.hash;
    }

    // Returns the fingerprint that binaries built for ABI 1.0 also have. The sizes of std::string
    // and std::vector tell the standard libraries, and their debug modes, apart.
    TN_HIDDEN static constexpr std::uint64_t layout() {
        const std::uint64_t library = sizeof(std::string) << 8 | sizeof(std::vector<int>);
        return sizeof(T) << 32 | alignof(T) << 16 | (std::is_trivially_copyable_v<T> ? 0 : library);
    }

    TN_HIDDEN static void* copy(const void* data) noexcept {
        try {
            return new T(*static_cast<const T*>(data));
        } catch (...) {
            detail::raise_current_exception();
            return nullptr;
        }
    }
    TN_HIDDEN static void destroy(void* data) noexcept { delete static_cast<T*>(data); }

    detail::Handle handle_;
};

template <class T> struct detail::Codec<Boxed<T>> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void write(Writer& out) { out << "box<" << Boxed<T>::name() << '>'; }
    static tn_value lend(const Boxed<T>& box, Scratch&) {
        return tn_value_handle(TN_KIND_BOXED, box.handle());
    }
    static Boxed<T> read(tn_value value) {
        Boxed<T> box;
        box.handle_ = Handle::share(value.as.object);
        return box;
    }
};

} // namespace tenon
