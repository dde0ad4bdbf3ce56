// Quark, a name that is looked up once and then used as an integer.
#pragma once

#include <new>

#include <tenon/detail/handle.hpp>
#include <tenon/quark.h>

namespace tenon {

// An interned string, which lasts as long as the process. Equal strings give equal quarks. Keep a
// Quark for a method or a signal that you often use by name, to save the look-up.
class Quark {
public:
    Quark() = default; // Makes an empty quark, which converts to false.
    explicit Quark(detail::Name text) : quark_(tn_quark_intern(text.c_str())) {
        if (quark_ == 0 && text.c_str()) throw std::bad_alloc();
    }

    // Returns the quark for `text`, or an empty quark if the text has never been interned.
    static Quark find(detail::Name text) noexcept {
        Quark found;
        found.quark_ = tn_quark_find(text.c_str());
        return found;
    }

    // Returns the interned string, or null for an empty quark.
    const char* text() const noexcept { return tn_quark_text(quark_); }

    explicit operator bool() const noexcept { return quark_ != 0; }
    bool operator==(const Quark&) const = default;

    // Returns the number for the C API.
    tn_quark handle() const noexcept { return quark_; }

private:
    tn_quark quark_ = 0;
};

} // namespace tenon
