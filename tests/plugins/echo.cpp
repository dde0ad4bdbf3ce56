#include "echo.hpp"

#include <algorithm>
#include <exception>
#include <numeric>
#include <stdexcept>

namespace test {
namespace {

struct OwnError : std::exception {
    const char* what() const noexcept override { return "the plugin's own error"; }
};

template <class... T> std::string spaced(T... numbers) {
    return (... + (std::to_string(numbers) + " "));
}

struct Mirror : Echo {
    std::string scalars(bool a, std::int8_t b, std::uint8_t c, std::int16_t d, std::uint16_t e,
                        std::int32_t f, std::uint32_t g, std::int64_t h, std::uint64_t i, float j,
                        double k, char l) override {
        return spaced(a, b, c, d, e, f, g, h, i, j, k) + l;
    }
    std::int8_t negate(std::int8_t number) override { return static_cast<std::int8_t>(-number); }
    float halve(float number) override { return number / 2; }
    Colour colour(Colour given) override { return given; }
    Flags flags(Flags given) override { return given; }
    Point point(Point given) override { return given; }
    Pixel pixel(const Pixel& given) override { return given; }
    std::string join(std::string_view a, const std::string& b, std::string c) override {
        return std::string(a) + b + std::move(c);
    }
    double sum(std::span<const double> numbers) override {
        return std::accumulate(numbers.begin(), numbers.end(), 0.0);
    }
    void fill(std::span<std::byte> bytes, std::byte with) override {
        std::ranges::fill(bytes, with);
    }
    std::vector<std::int16_t> reversed(std::vector<std::int16_t> numbers) override {
        std::ranges::reverse(numbers);
        return numbers;
    }
    std::vector<bool> bits(const std::vector<bool>& given) override { return given; }
    Table table(const Table& given) override { return given; }
    std::vector<std::optional<Pixel>>
    pixels(const std::vector<std::optional<Pixel>>& given) override {
        return given;
    }
    std::optional<std::string> maybe(std::optional<std::string_view> given) override {
        return std::optional<std::string>(given);
    }
    tenon::Value any(const tenon::Value& given) override { return given; }
    tenon::Ref<Echo> or_self(tenon::Ref<Echo> given) override {
        return given ? std::move(given) : tenon::self<Echo>();
    }
    Transform twice(Transform once) override {
        return [once = std::move(once)](std::string_view text, int n) {
            return once(once(text, n), n);
        };
    }
    tenon::Boxed<Ledger> record(tenon::Boxed<Ledger> ledger, std::string_view entry) override {
        if (!ledger) ledger = tenon::Boxed(Ledger());
        ++ledger->entries[std::string(entry)];
        return ledger;
    }
    std::size_t entries(const tenon::Boxed<Ledger>& ledger) override {
        return ledger->entries.size();
    }
    std::string fail(int how) override {
        if (how == 0) throw std::out_of_range("a standard error");
        if (how == 1) throw OwnError();
        if (how == 2) throw tenon::Error(TN_TIMED_OUT, "an error with a code");
        if (how == 3)
            return std::string("short").substr(100); // Thrown inside the standard library.
        if (how == 5)
            std::rethrow_exception(std::make_exception_ptr(std::range_error("kept for later")));
        if (how == 6) {
            try {
                throw OwnError();
            } catch (...) {
                std::throw_with_nested(std::runtime_error("the outer one"));
            }
        }
        throw 4;
    }
};

} // namespace
} // namespace test

TENON_PLUGIN("echo", "1");
TENON_EXPORT(tenon::type<test::Mirror>("test.Mirror").implements<test::Echo>());
