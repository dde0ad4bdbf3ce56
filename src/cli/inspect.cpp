#include "cli/inspect.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tenon/manifest.hpp>

#include "cli/common/output.hpp"
#include "cli/common/shapes.hpp"
#include "cli/outline.hpp"

namespace tenon::cli {
namespace {

// Prints an indented line such as "method add: i64(i64) [remarks]", and below it the description of
// `item`, if there is one.
void show(int depth, std::string_view title, const Words& remarks = {},
          const Json& item = Json::object()) {
    const std::string line = remarks.empty()
                                 ? std::string(title)
                                 : fmt::format("{} [{}]", title, fmt::join(remarks, ", "));
    print_line(fmt::format("{:{}}{}", "", 2 * depth, depth < 2 ? heading(line) : printable(line)));
    if (const std::string description = text_at(item, "description"); !description.empty())
        print_line(fmt::format("{:{}}{}", "", 2 * depth + 4, printable(description)));
}

// Returns a null shape if the item has no signature, or a malformed one.
Shape shape_in(const Json& item) {
    tn_shape shape = 0;
    tn_shape_parse(text_at(item, "signature").c_str(), &shape, nullptr);
    return Shape(shape);
}

void show_with_signature(int depth, std::string_view kind, const Json& member,
                         const Words& remarks = {}) {
    const Shape shape = shape_in(member);
    const std::string type = shape ? brief(shape) : text_at(member, "signature");
    show(depth,
         fmt::format("{} {}{}{}", kind, text_at(member, "name"), type.empty() ? "" : ": ", type),
         remarks, member);
}

// Shows what a reload does with the data members of a type, or with the statics. A member that
// holds one of the `properties` is left out, because the property has its own line.
void show_state(int depth, const char* noun, const Json& state, const Json& properties) {
    for (const Json& member : state["members"]) {
        const auto is_held = [&](const Json& property) {
            return text_at(property, "member") == text_at(member, "name");
        };
        if (std::ranges::any_of(properties, is_held)) continue;
        Words remarks = {text_at(member, "reload")};
        if (member.contains("initial"))
            remarks.push_back("initially " + text_at(member, "initial"));
        show_with_signature(depth, noun, member, remarks);
    }
    for (const Json& each : state["renamed"])
        show(depth, fmt::format("{} {} [renamed to {}]", noun, text_at(each, "from"),
                                text_at(each, "to")));
    for (const Json& each : state["dropped"])
        show(depth, fmt::format("{} {} [dropped]", noun, each.get<std::string>()));
}

// Spells out each struct, record and enum once, since the signatures give only their names.
class Glossary {
public:
    // Shows the types in all the signatures that `item` contains, at any depth.
    void show_all_in(const Json& item) {
        if (!item.is_structured()) return;
        if (item.contains("signature")) visit(shape_in(item));
        for (const Json& each : item) show_all_in(each);
    }

private:
    static Words lines_for(Shape shape) {
        const bool is_enum = shape.kind() == TN_SHAPE_ENUM;
        const char* const kind = is_enum                           ? "enum"
                                 : shape.kind() == TN_SHAPE_STRUCT ? "struct"
                                                                   : "record";
        Words lines = {fmt::format("{} {}", kind, shape.name())};
        for (std::size_t i = 0, count = shape.size(); i < count; ++i) {
            const tn_value number = tn_shape_enumerator(shape.handle(), i);
            if (!is_enum)
                lines.push_back(fmt::format("{}: {}", shape.label(i), brief(shape.part(i))));
            else if (tn_value_kind(number) == TN_KIND_INT)
                lines.push_back(fmt::format("{} = {}", shape.label(i), number.as.i));
            else
                lines.push_back(fmt::format("{} = {}", shape.label(i), number.as.u));
        }
        return lines;
    }

    void visit(Shape shape) {
        if (!shape || !visited_.insert(shape.handle()).second) return;
        if (has_fields(shape) || shape.kind() == TN_SHAPE_ENUM)
            if (const auto [lines, is_new] = shown_.insert(lines_for(shape)); is_new)
                for (const std::string& each : *lines) show(&each == &lines->front() ? 1 : 2, each);
        for (std::size_t i = 0; shape.part(i); ++i) visit(shape.part(i));
    }

    std::set<tn_shape> visited_;
    std::set<Words> shown_;
};

void show_property(const Json& property) {
    Words remarks;
    if (!property["writable"]) remarks.emplace_back("read-only");
    if (!property["readable"]) remarks.emplace_back("write-only");
    if (property["stored"]) remarks.emplace_back("stored");
    for (const char* key : {"default", "minimum", "maximum"})
        if (property.contains(key))
            remarks.push_back(fmt::format("{} {}", key, text_at(property, key)));
    show_with_signature(2, "property", property, remarks);
}

void show_type(const Json& type) {
    show(1, "type " + text_at(type, "name"), type["traits"].get<Words>(), type);
    if (const std::string parent = text_at(type, "parent");
        !parent.empty() && parent != TN_TYPE_OBJECT)
        show(2, "extends " + parent);
    for (const auto& [key, label] :
         {std::pair("prerequisites", "needs"), {"manifests", "in manifests"}, {"hooks", "hooks"}})
        if (!type[key].empty())
            show(2, fmt::format("{} {}", label, fmt::join(type[key].get<Words>(), ", ")));
    for (const Json& each : type["arguments"]) show_with_signature(2, "argument", each);
    for (const Json& interface : type["interfaces"]) {
        show(2, "implements " + text_at(interface, "name"));
        for (const Json& each : interface["methods"]) show_with_signature(3, "method", each);
        for (const Json& each : interface["signals"]) show_with_signature(3, "signal", each);
    }
    for (const Json& each : type["methods"]) show_with_signature(2, "method", each);
    for (const Json& each : type["properties"]) show_property(each);
    for (const Json& each : type["links"]) {
        const std::string target = text_at(each, "target");
        show(2,
             fmt::format("link {}: {}", text_at(each, "name"),
                         target.empty() ? "any object" : target),
             each["weak"] ? Words{"weak"} : Words{}, each);
    }
    for (const Json& each : type["signals"]) show_with_signature(2, "signal", each);
    show_state(2, "member", type, type["properties"]);
}

void show_plugin(const Json& plugin) {
    Words remarks = {text_at(plugin, "path"), "ABI " + text_at(plugin, "abi")};
    if (plugin["cleans_up"]) remarks.emplace_back("cleans up");
    show(0, fmt::format("plugin {} {}", text_at(plugin, "name"), text_at(plugin, "version")),
         remarks);
    for (const Json& each : plugin["needs"]) {
        const std::string versions = text_at(each, "versions");
        show(1, fmt::format("needs {}{}{}", text_at(each, "plugin"), versions.empty() ? "" : " ",
                            versions));
    }
    for (const Json& each : plugin["types"]) show_type(each);
    show_state(1, "static", plugin["statics"], Json::array());
    for (const Json& each : plugin["boxes"]) show(1, "box " + text_at(each, "name"));
    for (const Json& each : plugin["helpers"])
        show(1, fmt::format("helper {}: {}", text_at(each, "name"), text_at(each, "signature")));
    Glossary glossary;
    for (const char* key : {"types", "statics"}) glossary.show_all_in(plugin[key]);
    for (const Json& each : plugin["hazards"])
        show(1, fmt::format("hazard: {}; {}", text_at(each, "text"), text_at(each, "remedy")));
}

} // namespace

int inspect(const Words& paths, bool as_json) {
    const Outlines outlines(paths);
    if (as_json) {
        // Escape everything outside ASCII, so that the output is safe on a terminal too.
        print_line(outlines.plugins.dump(2, ' ', true, Json::error_handler_t::replace));
    } else {
        for (const Json& each : outlines.plugins) {
            if (&each != &outlines.plugins.front()) print_line("");
            show_plugin(each);
        }
    }
    return outlines.are_complete ? 0 : 1;
}

int diff(const Words& paths) {
    if (paths.size() % 2 != 0)
        fail(TN_INVALID_ARGUMENT, "each OLD needs its NEW, and {} has none", paths.back());
    std::vector<Manifest> old;
    std::vector<Manifest> next;
    for (std::size_t i = 0; i < paths.size(); ++i) (i % 2 == 0 ? old : next).emplace_back(paths[i]);

    bool can = true;
    std::string olds;
    std::string news;
    for (std::size_t i = 0; i < old.size(); ++i) {
        if (old.size() > 1) print_line(heading(old[i].name()));
        for (const auto& [effect, type, text] : Manifest::joint_changes(next, old, i)) {
            can &= effect != TN_EFFECT_BREAKS;
            print_line(printable(fmt::format("{:8}{}{}{}",
                                             effect == TN_EFFECT_BREAKS  ? "breaks"
                                             : effect == TN_EFFECT_STAYS ? "stays"
                                                                         : "ok",
                                             type, type.empty() ? "" : ": ", text)));
        }
        olds += fmt::format("{}{} {}", i > 0 ? " and " : "", old[i].name(), old[i].version());
        news += fmt::format("{}{} {}", i > 0 ? " and " : "", next[i].name(), next[i].version());
    }
    print_line(heading(fmt::format("{} {} replace {} live", news, can ? "can" : "cannot", olds)));
    return can ? 0 : 1;
}

} // namespace tenon::cli
