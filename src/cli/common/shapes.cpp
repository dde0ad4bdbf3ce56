#include "cli/common/shapes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/common/words.hpp"

namespace tenon::cli {
namespace {

std::string brief_parts(Shape shape, std::size_t first = 0) {
    Words parts;
    for (std::size_t i = first; shape.part(i); ++i) parts.push_back(brief(shape.part(i)));
    return fmt::to_string(fmt::join(parts, ","));
}

} // namespace

bool has_fields(Shape shape) noexcept {
    return shape.kind() == TN_SHAPE_STRUCT || shape.kind() == TN_SHAPE_RECORD;
}

std::string brief(Shape shape) {
    const auto around_parts = [&](std::string_view word) {
        return fmt::format("{}<{}>", word, brief_parts(shape));
    };
    switch (shape.kind()) {
    case TN_SHAPE_ENUM:
    case TN_SHAPE_STRUCT:
    case TN_SHAPE_RECORD: return std::string(shape.name());
    case TN_SHAPE_LIST: return around_parts("list");
    case TN_SHAPE_OPTIONAL: return around_parts("opt");
    case TN_SHAPE_FUNCTION: return around_parts("fn");
    case TN_SHAPE_SET: return around_parts("set");
    case TN_SHAPE_MAP: return around_parts("map");
    case TN_SHAPE_TUPLE: return around_parts("tuple");
    case TN_SHAPE_VARIANT: return around_parts(shape.name());
    case TN_SHAPE_ARRAY:
        return fmt::format("array<{},{}>", brief(shape.part()), tn_shape_length(shape.handle()));
    case TN_SHAPE_CALL: return fmt::format("{}({})", brief(shape.part()), brief_parts(shape, 1));
    default: return std::string(shape.text());
    }
}

} // namespace tenon::cli
