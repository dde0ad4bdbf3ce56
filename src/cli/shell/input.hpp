// Reads the shell's input lines from a terminal or a script, and runs the main queue while it
// waits.
#pragma once

#include <memory>
#include <optional>

#include "cli/common/session.hpp"

namespace tenon::cli {

class Input {
public:
    // Returns the candidates for tab completion. `before` holds the complete words before the
    // cursor, and `start` holds the part of the current word that has been typed.
    using Completer = std::function<Words(const Words& before, const std::string& start)>;

    static std::unique_ptr<Input> open(Session& session, Completer completer);

    Input() = default;
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    virtual bool is_terminal() const noexcept = 0;

    // Returns nullopt at the end of the input, or once the session has been asked to end.
    virtual std::optional<std::string> next_line() = 0;
};

// Splits one line into words. Quotes, backslashes and comments work as in sh.
Words split_words(const std::string& line);

} // namespace tenon::cli
