#include "cli/inspect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tenon/manifest.hpp>

#include "cli/common/output.hpp"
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

void show_with_signature(int depth, const char* kind, const Json& member,
                         const Words& remarks = {}) {
    show(depth,
         fmt::format("{} {}: {}", kind, text_at(member, "name"), text_at(member, "signature")),
         remarks, member);
}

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
    for (const Json& each : plugin["helpers"]) show_with_signature(1, "helper", each);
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
