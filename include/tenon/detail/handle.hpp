// What the C++ handle classes share: a reference-counting pointer, and a parameter type for names.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <tenon/object.h>

namespace tenon::detail {

// A smart pointer that owns one reference to a reference-counted T of the C API. Retain and Release
// are the C functions that add and drop a reference.
template <class T, auto Retain, auto Release> class Counted {
public:
    Counted() = default;
    explicit Counted(T* adopted) noexcept : pointer_(adopted) {}
    Counted(const Counted& other) noexcept : pointer_(Retain(other.pointer_)) {}
    Counted(Counted&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
    Counted& operator=(Counted other) noexcept {
        std::swap(pointer_, other.pointer_);
        return *this;
    }
    ~Counted() {
        if (pointer_) Release(pointer_);
    }

    static Counted share(T* borrowed) noexcept { return Counted(Retain(borrowed)); }
    T* get() const noexcept { return pointer_; }

private:
    T* pointer_ = nullptr;
};

using Handle = Counted<tn_object, tn_object_retain, tn_object_release>;

// A parameter type that accepts a name or a path in any of the usual string types.
class Name {
public:
    Name(const char* text) noexcept : text_(text) {}
    Name(std::nullptr_t) noexcept : text_(nullptr) {}
    template <class String>
        requires requires(const String& text) { text.c_str(); }
    Name(const String& text) noexcept : text_(text.c_str()) {}
    // A string_view is not NUL-terminated, so it is copied into `copy`. That default argument is a
    // temporary, which lasts until the end of the caller's statement.
    Name(std::string_view text, std::string&& copy = {}) : text_((copy = text).c_str()) {}

    const char* c_str() const noexcept { return text_; }

private:
    const char* text_;
};

} // namespace tenon::detail
