#include "plugin/version.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

// A version such as "1.2.0-rc1+build7". Comparisons ignore the part after the "+", and trailing
// zeros.
struct Version {
    static std::optional<Version> parse(std::string_view text) {
        text = text.substr(0, text.find('+'));
        Version version;
        for (const char* at = text.begin();; ++at) {
            const auto [end, error] =
                std::from_chars(at, text.end(), version.numbers.emplace_back());
            if (error != std::errc() || (end != text.end() && *end != '.' && *end != '-'))
                return std::nullopt;
            at = end;
            if (end != text.end() && *end == '.') continue;
            version.prerelease.assign(end, text.end());
            break;
        }
        while (!version.numbers.empty() && version.numbers.back() == 0) version.numbers.pop_back();
        return version;
    }

    // Returns a negative number, zero or a positive number if this version is earlier than, equal
    // to or later than `other`.
    int compare(const Version& other) const noexcept {
        if (numbers != other.numbers) return numbers < other.numbers ? -1 : 1;
        if (prerelease.empty() != other.prerelease.empty()) return prerelease.empty() ? 1 : -1;
        return strverscmp(prerelease.c_str(), other.prerelease.c_str());
    }

    std::vector<std::uint64_t> numbers;
    std::string prerelease;
};

} // namespace

VersionRange::VersionRange(std::string_view text) : text_(text) {
    const auto take = [&](std::size_t end) {
        return std::string(
            std::exchange(text, text.substr(std::min(end, text.size()))).substr(0, end));
    };
    constexpr std::string_view gaps = " \t,";
    constexpr std::string_view relations[] = {"<", "<=", "=", "==", ">=", ">"};
    for (take(text.find_first_not_of(gaps)); !text.empty(); take(text.find_first_not_of(gaps))) {
        Bound& bound = bounds_.emplace_back();
        bound.relation = take(text.find_first_not_of("<=>"));
        take(text.find_first_not_of(gaps));
        bound.version = take(text.find_first_of(gaps));
        if (std::ranges::count(relations, bound.relation) == 0 || !Version::parse(bound.version))
            fail(
                TN_INVALID_ARGUMENT,
                R"("{:.200}" is not a range of versions; write bounds such as ">=1.2 <2" or "=1.2")",
                text_);
    }
}

bool VersionRange::contains(std::string_view version) const {
    const std::optional<Version> given = Version::parse(version);
    return std::ranges::all_of(bounds_, [&](const Bound& bound) {
        const std::optional<Version> limit = Version::parse(bound.version);
        if (!given || !limit) return false;
        const int order = given->compare(*limit);
        return bound.relation.find(order < 0 ? '<' : order > 0 ? '>' : '=') != std::string::npos;
    });
}

} // namespace tenon::core
