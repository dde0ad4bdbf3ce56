// Passes the lines that contain some text.
#include "filter.hpp"

namespace {

struct Match : follow::Filter {
    std::optional<std::string> pass(std::string_view line) override {
        ++lines;
        if (line.find(text) == std::string_view::npos) return std::nullopt;
        return std::string(line);
    }

    std::string text;
    std::uint64_t lines = 0;
};

} // namespace

TENON_PLUGIN("filter", "match");
TENON_EXPORT(tenon::type<Match>("follow.Filter")
                 .implements<follow::Filter>()
                 .property<&Match::text>("text")
                 .property<&Match::lines>("lines")
                 .reloadable());
