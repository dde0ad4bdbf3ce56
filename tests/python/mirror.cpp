// Each method takes a C++ value of one type, and gives it back.
#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <variant>

#include <tenon/tenon.hpp>

namespace mirror {

using namespace std::chrono;

enum class Mode : std::uint8_t { Idle, Search, None, name }; // NOLINT(*-identifier-naming)
enum Access { Read = 1, Write = 2, Run = 4 };
enum class Colour : std::int8_t { Red = -1, Green = 5 };
TENON_ENUM(Colour, "test.Colour", Red, Green);

struct Point {
    float x;
    std::int16_t y;
    Colour colour;
};
TENON_STRUCT(Point, "test.Point", x, y, colour);

struct Reading {
    std::string sensor;
    std::optional<double> speed;
    milliseconds at{};
    std::array<double, 2> position{};
    Mode from = Mode::Idle;
};

struct Tree {
    int value = 0;
    std::vector<Tree> children;
};

struct Key {
    std::vector<int> digits;
    std::set<std::string> tags;
    bool operator<(const Key& other) const {
        return std::tie(digits, tags) < std::tie(other.digits, other.tags);
    }
};

struct Stop {};
struct Move {
    double distance = 0;
};

using Command = std::variant<std::monostate, bool, std::int32_t, std::int64_t, double, std::string,
                             Stop, Move, std::vector<float>, std::vector<std::string>>;

// A dict cannot tell a sum from a product.
struct Expression;
struct Sum {
    std::vector<Expression> terms;
};
struct Product {
    std::vector<Expression> terms;
};
struct Expression {
    std::variant<int, Sum, Product> of;
};

struct Mirror {
    void evaluate(const Expression&) const {}
    template <class T> T give(const T& value) const { return value; }

    std::uintptr_t address(std::span<const float> numbers) const {
        return reinterpret_cast<std::uintptr_t>(numbers.data());
    }
    void negate(std::span<float> numbers) const {
        for (float& each : numbers) each = -each;
    }
    std::vector<float> lend(const tenon::Function<void(std::span<float>)>& fill) const {
        std::vector<float> numbers = {1, 2};
        fill(numbers);
        return numbers;
    }
    std::string call_with_values(
        const tenon::Function<std::filesystem::path(Mode, seconds, std::set<int>)>& function)
        const {
        return function(Mode::Search, seconds(3), {1});
    }
    seconds forever() const { return seconds::max(); }
    std::string stem(const std::filesystem::path& file) const { return file.stem(); }
};

#define GIVES(name, ...) method<&Mirror::give<__VA_ARGS__>>(name)

// clang-format off
TENON_EXPORT(tenon::type<Mirror>("test.Mirror")
    .GIVES("bool", bool)
    .GIVES("i8", std::int8_t).GIVES("i16", std::int16_t).GIVES("i32", std::int32_t).GIVES("i64", std::int64_t)
    .GIVES("u8", std::uint8_t).GIVES("u16", std::uint16_t).GIVES("u32", std::uint32_t).GIVES("u64", std::uint64_t)
    .GIVES("f32", float).GIVES("f64", double)
    .GIVES("str", std::string).GIVES("file", std::filesystem::path)
    .GIVES("mode", Mode).GIVES("access", Access).GIVES("colour", Colour)
    .GIVES("point", Point).GIVES("reading", Reading).GIVES("tree", Tree)
    .GIVES("bytes", std::vector<std::uint8_t>).GIVES("samples", std::vector<float>)
    .GIVES("bits", std::vector<bool>).GIVES("words", std::array<std::string, 2>)
    .GIVES("numbers", std::set<int>).GIVES("keys", std::map<Key, std::vector<Mode>>)
    .GIVES("tracks", std::map<std::string, std::vector<Reading>>)
    .GIVES("pair", std::tuple<int, std::string, std::optional<Point>>)
    .GIVES("command", Command).GIVES("maybe_command", std::optional<Command>)
    .GIVES("delay", milliseconds).GIVES("fine_delay", nanoseconds).GIVES("real_delay", duration<double>)
    .GIVES("date", time_point<system_clock, nanoseconds>).GIVES("uptime", steady_clock::time_point)
    .GIVES("any", tenon::Value).GIVES("ref", tenon::Ref<>).GIVES("function", tenon::Function<int(int)>)
    .method<&Mirror::address>("address").method<&Mirror::negate>("negate").method<&Mirror::lend>("lend")
    .method<&Mirror::call_with_values>("call_with_values").method<&Mirror::forever>("forever")
    .method<&Mirror::stem>("stem").method<&Mirror::evaluate>("evaluate"));
// clang-format on

} // namespace mirror

TENON_PLUGIN("mirror", "1.0.0");
