// What the tests of other processes know of the plugin station.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <tenon/tenon.hpp>

namespace test {

enum class Sky : std::uint8_t { Clear = 0, Cloudy = 7 };
TENON_ENUM(Sky, "test.Sky", Clear, Cloudy);

struct Observation {
    std::string place;
    std::vector<float> levels;
    std::map<std::string, Sky> skies;
    std::variant<std::monostate, int, std::string> remark;
    std::optional<std::chrono::milliseconds> age;

    bool operator==(const Observation&) const = default;
};

struct Station {
    virtual ~Station() = default;
    virtual std::int64_t add(std::int64_t amount) = 0;
    virtual int version() const = 0;
    virtual Observation log(const Observation& observation) = 0;
    // Calls `other` back with one less, until `depth` is zero. Returns the number of calls.
    virtual int bounce(tenon::Ref<Station> other, int depth) = 0;
};
TENON_INTERFACE(Station, "test.Station/1", add, version, log, bounce);

using Added = tenon::Signal<"added", void(std::int64_t total)>;

} // namespace test
