// Plugins' versions, and the ranges of them that others need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::core {

class VersionRange {
public:
    // Parses bounds such as ">=1.2 <2", all of which must hold. Empty text accepts any version.
    explicit VersionRange(std::string_view text = {});

    // Returns whether `version` meets every bound. A version that cannot be parsed as numbers with
    // dots between them is accepted only by a range that has no bounds.
    bool contains(std::string_view version) const;

    const std::string& text() const noexcept { return text_; }

private:
    struct Bound {
        std::string relation;
        std::string version;
    };

    std::string text_;
    std::vector<Bound> bounds_;
};

} // namespace tenon::core
