// Passes the lines that contain some text, with their numbers. It can take over from match.cpp.
#include "filter.hpp"

namespace {

struct Numbered : follow::Filter {
    std::optional<std::string> pass(std::string_view line) override {
        ++number;
        if (line.find(wanted) == std::string_view::npos) return std::nullopt;
        return std::to_string(number).append(": ").append(line);
    }

    std::string wanted;
    std::uint64_t number = 0;
};

} // namespace

TENON_PLUGIN("filter", "numbered");
TENON_EXPORT(tenon::type<Numbered>("follow.Filter")
                 .implements<follow::Filter>()
                 .property<&Numbered::wanted>("text")
                 .property<&Numbered::number>("lines")
                 .reloadable());
