// Any shared library, plugin or not.
#pragma once

#include <tenon/detail/handle.hpp>
#include <tenon/error.hpp>
#include <tenon/library.h>

namespace tenon {
namespace detail {
using LibraryHandle = Counted<tn_library, tn_library_retain, tn_library_release>;
} // namespace detail

// A function or a variable, which keeps its library loaded. Nothing can check that it is a T.
// Calling or dereferencing a null one is undefined.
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

// A handle, which may be empty. The library is closed when its handles and symbols have all gone.
class Library {
public:
    Library() = default;
    explicit Library(detail::Name path, Symbols symbols = Symbols::Local) { load(path, symbols); }

    static constexpr const char* suffix() noexcept { return TN_LIBRARY_SUFFIX; }

    // A path with a slash is checked first, so that a damaged file is an error. A bare name such as
    // "libm.so.6" is searched for as dlopen does. Throws unless the handle is empty.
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

    // These look in the libraries that it needs too. The second throws if there is none.
    bool has_symbol(detail::Name name) const noexcept {
        return tn_library_has_symbol(handle(), name.c_str());
    }
    template <class T> Symbol<T> symbol(detail::Name name) const {
        tn_symbol found{};
        checked(tn_library_symbol, handle(), name.c_str(), &found);
        return Symbol<T>(found);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Borrowed, for the C API.
    tn_library* handle() const noexcept { return library_.get(); }

private:
    detail::LibraryHandle library_;
};

} // namespace tenon
