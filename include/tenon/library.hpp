// Library and Symbol, which load and use any shared library, whether or not it is a plugin.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <tenon/detail/handle.hpp>
#include <tenon/error.hpp>
#include <tenon/library.h>

namespace tenon {
namespace detail {
using LibraryHandle = Counted<tn_library, tn_library_retain, tn_library_release>;
} // namespace detail

// A function or a variable in a library, which it keeps loaded. Tenon cannot check that the symbol
// is a T. Calling or dereferencing a null Symbol is undefined behaviour.
template <class T> class Symbol {
public:
    Symbol() = default;

    T* get() const noexcept { return library_.get() ? address_ : nullptr; }
    T& operator*() const noexcept { return *address_; }
    template <class... A> decltype(auto) operator()(A&&... arguments) const {
        return address_(std::forward<A>(arguments)...);
    }
    explicit operator bool() const noexcept { return get() != nullptr; }

private:
    friend class Library;

    explicit Symbol(const tn_symbol& adopted) noexcept
        : address_(reinterpret_cast<T*>(adopted.address)), library_(adopted.library) {}

    T* address_ = nullptr;
    detail::LibraryHandle library_;
};

enum class Symbols : std::uint8_t { Local, Global };

// A shared handle to a library, which may be empty. The library is closed when its last Library and
// Symbol have been destroyed.
class Library {
public:
    Library() = default;
    explicit Library(detail::Name path, Symbols symbols = Symbols::Local) { load(path, symbols); }

    static constexpr const char* suffix() noexcept { return TN_LIBRARY_SUFFIX; }

    // Loads a library into this handle, and throws if the handle is not empty. If `path` has a
    // slash, the file is checked first, so that a damaged file gives an error. A bare name such as
    // "libm.so.6" is searched for as dlopen does.
    void load(detail::Name path, Symbols symbols = Symbols::Local) {
        if (handle())
            throw Error(TN_ALREADY_EXISTS,
                        "the handle holds " + this->path() + "; unload that first");
        tn_library* loaded = nullptr;
        checked(tn_library_load, path.c_str(), symbols == Symbols::Global ? TN_LIBRARY_GLOBAL : 0,
                &loaded);
        library_ = detail::LibraryHandle(loaded);
    }
    // Empties this handle. Other handles and symbols keep the library loaded.
    void unload() noexcept { library_ = {}; }

    std::string path() const { return tn_library_path(handle()); }

    // These search the library and the libraries that it depends on. symbol() throws if the name is
    // not found.
    bool has_symbol(detail::Name name) const noexcept {
        return tn_library_has_symbol(handle(), name.c_str());
    }
    template <class T> Symbol<T> symbol(detail::Name name) const {
        tn_symbol found{};
        checked(tn_library_symbol, handle(), name.c_str(), &found);
        return Symbol<T>(found);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_library* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return library_.get(); }

private:
    detail::LibraryHandle library_;
};

} // namespace tenon
