#include "service.hpp"

namespace {

struct Sums : bench::Service {
    int add(int a, int b) override { return a + b; }
    int add_ends(std::span<const std::uint8_t> bytes) override {
        return bytes.front() + bytes.back();
    }
};

} // namespace

TENON_PLUGIN("service", "1");
TENON_EXPORT(tenon::type<Sums>("Sums").implements<bench::Service>());
