// The shell's lines, from a terminal or a script. The main queue runs while they are awaited.
#pragma once

#include <memory>
#include <optional>

#include "cli/session.hpp"

namespace tenon::cli {

class Input {
public:
    // Gives the words that could follow those before the cursor, for one that starts so.
    using Completer = std::function<Words(const Words& before, const std::string& start)>;

    static std::unique_ptr<Input> open(Session& session, Completer completer);

    Input() = default;
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    virtual bool is_terminal() const noexcept = 0;

    // Nothing at the end, or once the session is asked to end.
    virtual std::optional<std::string> next_line() = 0;
};

// Quotes, backslashes and comments work as in sh, within one line.
Words split_words(const std::string& line);

} // namespace tenon::cli
