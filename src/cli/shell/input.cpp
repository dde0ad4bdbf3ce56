#include "cli/shell/input.hpp"

#include <algorithm>
#include <csignal>
#include <cwchar>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

// Reads standard input, and runs the main queue while it waits. Each read takes at most `at_once`
// bytes, so a value of 1 never reads ahead.
class ByteReader {
public:
    ByteReader(const Session& session, std::size_t at_once) : session_(session), buffer_(at_once) {}

    // Returns the next byte. Returns nullopt at the end of the input, or if `gives_up` returns true
    // while no byte is available.
    std::optional<char> next(const std::function<bool()>& gives_up) {
        while (taken_ == size_) {
            pollfd wanted[] = {{STDIN_FILENO, POLLIN, 0},
                               {session_.main_queue.descriptor(), POLLIN, 0}};
            if (gives_up()) return std::nullopt;
            if (poll(wanted, 2, -1) < 0) continue;
            if (wanted[1].revents) session_.main_queue.drain();
            if (!wanted[0].revents) continue;
            const ssize_t count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
            if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return std::nullopt;
            taken_ = 0;
            size_ = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
        return buffer_[taken_++];
    }

private:
    const Session& session_;
    std::vector<char> buffer_;
    std::size_t taken_ = 0;
    std::size_t size_ = 0;
};

class Script final : public Input {
public:
    explicit Script(Session& session) : session_(session), bytes_(session, 4096) {
        session.end_on_signals();
    }

    bool is_terminal() const noexcept override { return false; }

    std::optional<std::string> next_line() override {
        session_.main_queue.drain();
        std::string line;
        std::optional<char> next;
        for (next = bytes_.next(Session::is_ending); next && next != '\n';
             next = bytes_.next(Session::is_ending)) {
            line += *next;
            if (line.size() > max_line_bytes)
                fail(TN_LIMIT, "a line has {} MiB at most", max_line_bytes >> 20);
        }
        if (Session::is_ending() || (!next && line.empty())) return std::nullopt;
        if (std::exchange(is_first_, false) && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
        if (line.ends_with('\r')) line.pop_back();
        return line;
    }

private:
    const Session& session_;
    ByteReader bytes_;

    bool is_first_ = true;
};

std::string history_path() {
    const char* const state = secure_getenv("XDG_STATE_HOME");
    const char* const home = secure_getenv("HOME");
    if (!(state && *state) && !home) return {};
    const std::filesystem::path directory =
        state && *state ? std::filesystem::path(state) / "tenon"
                        : std::filesystem::path(home) / ".local/state/tenon";
    // If the directory cannot be made, the shell runs without a saved history.
    std::error_code ignored;
    std::filesystem::create_directories(directory, ignored);
    return directory / "history";
}

class Terminal final : public Input {
public:
    Terminal(const Session& session, Completer completer)
        : session_(session), completer_(std::move(completer)), bytes_(session, 1) {
        HistEvent event{};
        history(history_.get(), &event, H_SETSIZE, 1000);
        history(history_.get(), &event, H_SETUNIQUE, 1);
        history(history_.get(), &event, H_LOAD, history_path_.c_str());
        EditLine* const editor = editor_.get();
        el_set(editor, EL_CLIENTDATA, this);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_HIST, history, history_.get());
        el_set(editor, EL_PROMPT, +[](EditLine*) { return "tenon> "; });
        el_set(
            editor, EL_GETCFN,
            +[](EditLine* from, wchar_t* letter) { return of(from).read_character(*letter); });
        el_set(
            editor, EL_ADDFN, "complete", "",
            +[](EditLine* from, int) { return of(from).complete(); });
        el_set(editor, EL_BIND, "^I", "complete", nullptr);
        el_source(editor, nullptr);
    }

    bool is_terminal() const noexcept override { return true; }

    // At the prompt, Ctrl-C discards the line. The signal sources exist only during this call, so
    // while a command runs Ctrl-C has its usual effect.
    std::optional<std::string> next_line() override {
        const Source interrupt = Source::signal(session_.main_queue, SIGINT);
        const Source terminate = Source::signal(session_.main_queue, SIGTERM);
        interrupt.on_event([this] { is_interrupted_ = true; });
        terminate.on_event([this] { session_.end(); });
        interrupt.activate();
        terminate.activate();
        is_interrupted_ = false;
        int count = 0;
        const char* const typed = el_gets(editor_.get(), &count);
        if (is_interrupted_ || Session::is_ending() || !typed) {
            note("");
            return is_interrupted_ && !Session::is_ending() ? std::optional<std::string>("")
                                                            : std::nullopt;
        }
        std::string line = typed;
        if (line.ends_with('\n')) line.pop_back();
        HistEvent event{};
        if (!line.empty()) history(history_.get(), &event, H_ENTER, line.c_str());
        history(history_.get(), &event, H_SAVE, history_path_.c_str());
        return line;
    }

private:
    static Terminal& of(EditLine* editor) noexcept {
        void* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        return *static_cast<Terminal*>(self);
    }

    // Reads one character for libedit, and returns 1, or 0 at the end of the input, or -1 on an
    // error. libedit is C code, so no exception may escape.
    int read_character(wchar_t& letter) noexcept try {
        std::mbstate_t state{};
        while (const auto byte =
                   bytes_.next([this] { return is_interrupted_ || Session::is_ending(); })) {
            const std::size_t used =
                std::mbrtowc(&letter, &*byte, 1, &state); // NOLINT(*-mt-unsafe)
            if (used <= 1) return 1;
            if (used == SIZE_MAX) state = {};
        }
        return 0;
    } catch (const std::exception&) {
        return -1;
    }

    unsigned char complete() noexcept try {
        const LineInfo& line = *el_line(editor_.get());
        Words before = split_words(std::string(line.buffer, line.cursor) + '.');
        std::string start = before.at(before.size() - 1);
        before.pop_back();
        start.pop_back();
        Words matches = completer_(before, start);
        std::erase_if(matches, [&](const std::string& each) {
            return !each.starts_with(start) || printable(each) != each;
        });
        std::ranges::sort(matches);
        if (matches.empty()) return CC_REFRESH_BEEP;

        std::string common(matches.front().begin(),
                           std::ranges::mismatch(matches.front(), matches.back()).in1);
        // Drop the last bytes if the common prefix ends inside a UTF-8 character.
        while (printable(common) != common) common.pop_back();
        std::string added;
        for (const char each : common.substr(start.size()))
            added += std::string_view(" \"'\\").find(each) == std::string_view::npos
                         ? std::string{each}
                         : std::string{'\\', each};
        if (matches.size() == 1 && !common.ends_with('/') && !common.ends_with('=')) added += ' ';
        if (el_insertstr(editor_.get(), added.c_str()) == 0) return CC_REFRESH;
        note("");
        note(fmt::to_string(fmt::join(matches, "  ")));
        return CC_REDISPLAY;
    } catch (const std::exception&) {
        return CC_REFRESH_BEEP;
    }

    const Session& session_;
    const Completer completer_;
    ByteReader bytes_;
    const std::string history_path_ = history_path();
    const std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
    const std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{
        el_init("tenon", stdin, stderr, stderr), el_end};
    bool is_interrupted_ = false;
};

// Removes a trailing comment, which libedit's tokenizer does not understand. Throws if the line
// ends in a backslash, which that tokenizer would take for an ordinary character.
std::string without_comment(const std::string& line) {
    char quote = '\0';
    bool starts_word = true;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char each = line[i];
        if (each == '#' && starts_word) return line.substr(0, i);
        starts_word = !quote && (each == ' ' || each == '\t');
        if (each == '\\' && quote != '\'' && ++i == line.size())
            fail(TN_INVALID_ARGUMENT, "a backslash cannot continue a line");
        if (each == quote || (!quote && (each == '"' || each == '\''))) quote = quote ? '\0' : each;
    }
    return line;
}

} // namespace

std::unique_ptr<Input> Input::open(Session& session, Completer completer) {
    if (!isatty(STDIN_FILENO)) return std::make_unique<Script>(session);
    // An app's loop ends on Ctrl-C, but the prompt must only drop its line.
    if (!Session::is_ending()) session.release_signals();
    return std::make_unique<Terminal>(session, std::move(completer));
}

Words split_words(const std::string& line) {
    if (line.find('\0') != std::string::npos)
        fail(TN_INVALID_ARGUMENT, "the line holds a NUL; a script must be in UTF-8");
    if (line.find('\r') != std::string::npos)
        fail(TN_INVALID_ARGUMENT, "the line holds a CR; lines must end in LF or CRLF");
    const std::unique_ptr<Tokenizer, void (*)(Tokenizer*)> tokenizer(tok_init(nullptr), tok_end);
    int count = 0;
    const char** words = nullptr;
    if (tok_str(tokenizer.get(), without_comment(line).c_str(), &count, &words) != 0)
        fail(TN_INVALID_ARGUMENT, "a quote is not closed");
    return {words, words + count};
}

} // namespace tenon::cli
