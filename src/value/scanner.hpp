// Splits a signature into words and symbols, for the parsers of signatures.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/failure.hpp"

namespace tenon::core {

class Scanner {
public:
    explicit Scanner(std::string_view text) : text_(text) {}

    // Returns the next word without consuming it. It is empty if a delimiter or the end comes next.
    std::string_view next_word(const char* delimiters = " \t<>(){},:=") {
        skip_spaces();
        return text_.substr(at_, text_.find_first_of(delimiters, at_) - at_);
    }

    // Consumes the next word. If there is none, it fails, saying that `what` was expected.
    std::string_view word(const char* what, const char* delimiters = " \t<>(){},:=") {
        const std::string_view found = next_word(delimiters);
        if (found.empty()) expected(what);
        at_ += found.size();
        taken_ += found;
        return found;
    }

    char peek() {
        skip_spaces();
        return at_ < text_.size() ? text_[at_] : '\0';
    }

    bool accept(char symbol) {
        if (peek() != symbol) return false;
        taken_ += text_[at_++];
        return true;
    }

    bool accept(std::string_view keyword) { return next_word() == keyword && !word("").empty(); }

    void expect(char symbol) {
        if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
    }

    void expect_end() {
        skip_spaces();
        if (at_ != text_.size()) expected("the end");
    }

    // Returns the position of the next word or symbol, counting from 1.
    std::size_t column() {
        skip_spaces();
        return at_ + 1;
    }

    [[noreturn]] void expected(std::string_view what) const { expected_at(at_ + 1, what); }

    [[noreturn]] static void expected_at(std::size_t column, std::string_view what) {
        fail(TN_INVALID_ARGUMENT, "expected {} at column {}", what, column);
    }

    // Returns the text that has been consumed, without spaces.
    const std::string& taken() const noexcept { return taken_; }

private:
    void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size()); }

    std::string_view text_;
    std::size_t at_ = 0;
    std::string taken_;
};

// Calls `parse` with a Scanner for the signature `text`, and returns its result. If `parse` fails,
// the signature is quoted in front of the error's message.
template <class Parse> decltype(auto) scan_signature(std::string_view text, Parse parse) {
    Scanner in(text);
    return explain([&] { return fmt::format("bad signature \"{:.200}\"", text); },
                   [&]() -> decltype(auto) { return parse(in); });
}

} // namespace tenon::core
