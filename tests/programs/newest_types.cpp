// Passes the types that need C++23 or C++26 through text and back. It exits with the number of
// failures.
#include <expected>
#include <iostream>

#include <tenon/tenon.hpp>

namespace {

enum class Sparse { Odd = 12345, Far = 987654321 };

struct Stamped {
    int at = 0;
};

// Only reflection can find the fields of a struct that also inherits some.
struct Reading : Stamped {
    std::expected<double, std::string> level;
    std::expected<void, Sparse> status;
};

bool comes_back(const char* text) {
    const std::string again = tenon::Value(tenon::Value::parse<Reading>(text)).to_text();
    if (again != text) std::cerr << text << " came back as " << again << '\n';
    return again == text;
}

} // namespace

int main() {
    return !comes_back("Reading{at: 1, level: {value: 2.5}, status: {error: Far}}") +
           !comes_back(R"(Reading{at: 2, level: {error: "dry"}, status: {value: Nothing{}}})");
}
