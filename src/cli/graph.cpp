#include "cli/graph.hpp"

#include <map>
#include <set>

#include <tenon/member.h>

#include "cli/app/file.hpp"
#include "cli/common/output.hpp"
#include "cli/common/session.hpp"
#include "cli/outline.hpp"

namespace tenon::cli {
namespace {

// Builds the text of a DOT graph. Nodes are identified by number, so names need escaping only in
// labels.
class Graph {
public:
    void begin_cluster(const std::string& title) {
        text_ +=
            fmt::format("  subgraph cluster_{} {{\n    label={};\n", ++clusters_, label({title}));
    }
    void end_cluster() { text_ += "  }\n"; }

    std::size_t node(const Words& lines, std::string_view style = "") {
        text_ += fmt::format("    n{} [label={}{}];\n", ++nodes_, label(lines), style);
        return nodes_;
    }

    void edge(std::size_t from, std::size_t to, std::string_view style,
              const std::string& title = {}) {
        text_ += fmt::format("  n{} -> n{} [label={}{}];\n", from, to, label({title}), style);
    }

    std::string text() const { return "digraph tenon {\n  node [shape=box];\n" + text_ + '}'; }

private:
    // Joins the lines into a quoted label. Graphviz interprets backslashes and HTML entities in
    // every label, so both are escaped.
    static std::string label(const Words& lines) {
        std::string quoted = "\"";
        for (const std::string& line : lines) {
            if (&line != lines.data()) quoted += "\\n";
            for (const char each : printable(line)) {
                if (each == '"' || each == '\\') quoted += '\\';
                quoted += each == '&' ? "&amp;" : std::string(1, each);
            }
        }
        return quoted + '"';
    }

    std::string text_;
    std::size_t nodes_ = 0;
    std::size_t clusters_ = 0;
};

class TypeDrawing {
public:
    TypeDrawing(Graph& graph, const Json& plugins) : graph_(graph) {
        for (const Json& plugin : plugins) {
            graph.begin_cluster(text_at(plugin, "name") + ' ' + text_at(plugin, "version"));
            for (const Json& type : plugin["types"]) {
                const std::string name = text_at(type, "name");
                const bool is_interface = type["parent"] == TN_TYPE_INTERFACE;
                nodes_by_plugin_[{&plugin, name}] =
                    graph.node({name}, is_interface ? interface_style : "");
                nodes_by_name_.emplace(name, nodes_by_plugin_[{&plugin, name}]);
            }
            graph.end_cluster();
        }
        for (const Json& plugin : plugins)
            for (const Json& type : plugin["types"]) draw_edges(plugin, type);
    }

private:
    static constexpr const char* interface_style = ", shape=ellipse";

    void draw_edges(const Json& plugin, const Json& type) {
        const std::size_t from = nodes_by_plugin_.at({&plugin, text_at(type, "name")});
        const auto node_of = [&](const std::string& name, const char* style) {
            if (const auto own = nodes_by_plugin_.find({&plugin, name});
                own != nodes_by_plugin_.end())
                return own->second;
            if (!nodes_by_name_.contains(name)) nodes_by_name_[name] = graph_.node({name}, style);
            return nodes_by_name_[name];
        };
        const std::string parent = text_at(type, "parent");
        if (!parent.empty() && parent != TN_TYPE_OBJECT && parent != TN_TYPE_INTERFACE)
            graph_.edge(from, node_of(parent, ", style=dashed"), ", arrowhead=empty");
        for (const Json& each : type["interfaces"])
            graph_.edge(from, node_of(text_at(each, "name"), interface_style),
                        ", arrowhead=empty, style=dashed");
        for (const Json& each : type["prerequisites"])
            graph_.edge(from, node_of(each, interface_style), ", style=dotted", "needs");
        for (const Json& each : type["links"])
            if (const std::string target = text_at(each, "target"); !target.empty())
                graph_.edge(from, node_of(target, interface_style), "", text_at(each, "name"));
    }

    Graph& graph_;
    std::map<std::pair<const Json*, std::string>, std::size_t> nodes_by_plugin_;
    std::map<std::string, std::size_t> nodes_by_name_;
};

void draw_app(Graph& graph, const AppFile& app) {
    std::map<std::string, std::size_t> nodes;
    graph.begin_cluster(app.path);
    for (const ObjectEntry& each : app.objects) {
        Words lines = {each.name.text, each.remote
                                           ? each.remote_path.text + " of " + each.remote.text
                                           : each.type.text};
        if (each.queue) lines.push_back("on " + each.queue.text);
        nodes[each.path] = graph.node(lines);
    }
    graph.end_cluster();

    // Returns the node of the object at `path`. The app file's paths have been validated, so a path
    // that has no node yet can only name the built-in object "tenon", which is then drawn.
    const auto node_of = [&](const std::string& path) {
        if (!nodes.contains(path))
            nodes[path] = graph.node({app_object, app_type}, ", style=dashed");
        return nodes[path];
    };
    for (const ObjectEntry& each : app.objects) {
        if (!each.parent.empty())
            graph.edge(node_of(each.parent), node_of(each.path), ", dir=back, arrowtail=diamond");
        for (const auto& [name, target] : each.links)
            graph.edge(node_of(each.path), node_of(target), "", name.text);
    }
    for (const ConnectionEntry& each : app.connections)
        graph.edge(node_of(each.from.object), node_of(each.to.object), ", style=dashed",
                   each.from.member.text + " calls " + each.to.member.text);
}

} // namespace

int graph(const Words& paths) {
    Graph drawn;
    Words plugins;
    for (const std::string& each : paths)
        each.ends_with(".toml") ? draw_app(drawn, AppFile(each)) : plugins.push_back(each);
    const Outlines outlines(plugins);
    const TypeDrawing types(drawn, outlines.plugins);
    print_line(drawn.text());
    return outlines.are_complete ? 0 : 1;
}

} // namespace tenon::cli
