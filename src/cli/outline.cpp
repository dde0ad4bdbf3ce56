#include "cli/outline.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include <tenon/library.h>
#include <tenon/manifest.hpp>

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

std::string lower_case(std::string kind) {
    for (char& each : kind)
        if (each >= 'A' && each <= 'Z') each = static_cast<char>(each - 'A' + 'a');
    return kind;
}

bool is_among(std::string_view kind, std::initializer_list<std::string_view> kinds) {
    return std::ranges::count(kinds, kind) > 0;
}

// Returns the lists that say what a reload does with a type's data members, or with the statics.
Json empty_state() {
    return {{"members", Json::array()}, {"dropped", Json::array()}, {"renamed", Json::array()}};
}

class Outliner {
public:
    Outliner(const std::string& path, const Manifest& manifest) {
        plugin = {{"path", path},
                  {"name", manifest.name()},
                  {"version", manifest.version()},
                  {"abi", ""},
                  {"needs", Json::array()},
                  {"cleans_up", false},
                  {"types", Json::array()},
                  {"statics", empty_state()},
                  {"boxes", Json::array()},
                  {"helpers", Json::array()},
                  {"hazards", Json::array()}};
        for (const Record& each : manifest.records()) add(lower_case(each.kind), each);
        finish_state();
        for (const Hazard& each : manifest.hazards())
            plugin["hazards"].push_back({{"text", each.text}, {"remedy", each.remedy}});
    }

    Json plugin;

private:
    void add(const std::string& kind, const Record& record) {
        const auto& [raw_kind, name, detail] = record;
        if (kind == "abi") {
            plugin["abi"] = name + '.' + detail;
        } else if (kind == "needs") {
            plugin["needs"].push_back({{"plugin", name}, {"versions", detail}});
        } else if (kind == "cleans_up") {
            plugin["cleans_up"] = true;
        } else if (kind == "helper") {
            plugin["helpers"].push_back({{"name", name}, {"signature", detail}});
        } else if (kind == "box") {
            const Json box = {{"name", name}, {"fingerprint", detail}};
            Json& boxes = plugin["boxes"];
            if (std::ranges::count(boxes, box) == 0) boxes.push_back(box);
        } else if (kind == "statics") {
            finish_state();
            type_ = described_ = nullptr;
            state_ = &plugin["statics"];
        } else if (kind == "type") {
            finish_state();
            Json type = {{"name", name}, {"description", ""}, {"parent", TN_TYPE_OBJECT}};
            for (const char* list :
                 {"traits", "manifests", "prerequisites", "interfaces", "methods", "properties",
                  "links", "signals", "hooks", "arguments"})
                type[list] = Json::array();
            type.update(empty_state());
            state_ = type_ = described_ = &plugin["types"].emplace_back(std::move(type));
        } else if (state_ && !add_to_state(kind, name, detail) && type_ &&
                   !add_to_type(kind, name) && !add_member(kind, name, detail)) {
            add_to_last(kind, name, detail);
        }
    }

    bool add_to_state(const std::string& kind, const std::string& name, const std::string& detail) {
        Json& state = *state_;
        if (is_among(kind, {"carried", "kept", "fresh"})) {
            Json& member = state["members"].emplace_back(Json{{"name", name}, {"reload", kind}});
            if (kind == "carried") member["signature"] = detail;
            if (kind != "kept") return true;
            // The detail of a kept member is "fingerprint" or "fingerprint;signature".
            const std::size_t end = detail.find(';');
            member["fingerprint"] = detail.substr(0, end);
            if (end != std::string::npos) member["signature"] = detail.substr(end + 1);
        } else if (kind == "dropped") {
            state["dropped"].push_back(name);
        } else if (kind == "renamed") {
            state["renamed"].push_back({{"from", detail}, {"to", name}});
        } else if (kind == "initial") {
            initial_lines_ += detail + '\n';
        } else {
            return false;
        }
        return true;
    }

    // Gives the members their initial values, from lines such as "gain=2". This must wait for the
    // end of a type or of a list of statics, because those lines may precede the members.
    void finish_state() {
        std::istringstream lines(std::exchange(initial_lines_, {}));
        for (std::string name, text;
             std::getline(lines >> std::ws, name, '=') && std::getline(lines, text);)
            for (Json& member : (*state_)["members"])
                if (text_at(member, "name") == name)
                    member["initial"] = as_typed(text, text_at(member, "signature"));
    }

    bool add_to_type(const std::string& kind, const std::string& name) const {
        Json& type = *type_;
        if (is_among(kind, {"parent", "embedded_parent", "fundamental"})) type["parent"] = name;
        if (is_among(kind, {"manifest", "prerequisite"}))
            type[kind + 's'].push_back(name);
        else if (is_among(kind, {"abstract", "final", "reloadable", "singleton", "fundamental",
                                 "classed", "instantiable", "derivable", "deep_derivable"}))
            type["traits"].push_back(kind);
        else if (is_among(kind, {"post_init", "start", "unparent", "stop", "save", "restore"}))
            type["hooks"].push_back(kind);
        else if (kind == "interface")
            type["interfaces"].push_back({{"name", name}, {"methods", Json::array()}});
        else
            return false;
        return true;
    }

    bool add_member(const std::string& kind, const std::string& name, const std::string& detail) {
        Json& type = *type_;
        Json member = {{"name", name}, {"signature", detail}, {"description", ""}};
        if (kind == "argument") {
            type["arguments"].push_back({{"name", name}, {"signature", detail}});
            return true;
        }
        Json* list = nullptr;
        if (is_among(kind, {"method", "fallback"}) && !type["interfaces"].empty()) {
            list = &type["interfaces"].back()["methods"];
        } else if (is_among(kind, {"own_method", "override"})) {
            list = &type["methods"];
        } else if (kind == "signal") {
            list = &type["signals"];
        } else if (kind == "property") {
            member.update({{"readable", false}, {"writable", false}, {"stored", false}});
            list = &type["properties"];
        } else if (is_among(kind, {"link", "weak_link"})) {
            member = {
                {"name", name}, {"target", detail}, {"description", ""}, {"weak", kind != "link"}};
            list = &type["links"];
        }
        if (list) described_ = &list->emplace_back(std::move(member));
        return list != nullptr;
    }

    void add_to_last(const std::string& kind, const std::string& name,
                     const std::string& detail) const {
        if (kind == "description") (*described_)["description"] = detail;
        if ((*type_)["properties"].empty()) return;
        Json& property = (*type_)["properties"].back();
        if (is_among(kind, {"getter", "field"})) property["readable"] = true;
        if (is_among(kind, {"setter", "field"})) property["writable"] = true;
        if (kind == "stored") property["stored"] = true;
        if (kind == "stored" && !name.empty()) property["member"] = name;
        if (is_among(kind, {"default", "minimum", "maximum"}))
            property[kind] = as_typed(detail, text_at(property, "signature"));
    }

    // Reformats a default, a bound or an initial value for people to read. The manifest of a C++
    // plugin gives a float in hexadecimal and an enum as a number.
    static std::string as_typed(const std::string& text, const std::string& signature) {
        tn_shape shape = 0;
        tn_value value{};
        const bool is_read = tn_shape_parse(signature.c_str(), &shape, nullptr) == TN_OK &&
                             tn_value_parse(text.c_str(), shape, &value, nullptr) == TN_OK;
        const Value read = Value::adopt(value);
        return is_read ? read.to_text() : text;
    }

    Json* type_ = nullptr;
    Json* described_ = nullptr;
    Json* state_ = nullptr; // Points to the current type, or to the plugin's statics.
    std::string initial_lines_;
};

// Returns the shared libraries in `directory`, choosing the same files as Runtime::scan().
Words libraries_in(const std::string& directory) {
    Words paths;
    for (const auto& entry : std::filesystem::directory_iterator(directory))
        if (entry.path().extension() == TN_LIBRARY_SUFFIX && !entry.is_directory() &&
            !entry.path().filename().native().starts_with('.'))
            paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
}

// Returns the signals of each interface that one of the plugins declares, by the interface's name.
Json signals_by_interface(const Json& plugins) {
    Json found = Json::object();
    for (const Json& plugin : plugins)
        for (const Json& type : plugin["types"])
            if (text_at(type, "parent") == TN_TYPE_INTERFACE)
                found[text_at(type, "name")] = type["signals"];
    return found;
}

// Lists each interface's signals in the types that implement it. An implementer's own manifest does
// not have them, so they are known only if the declaring plugin has been read too.
void add_interface_signals(Json& plugins) {
    const Json declared = signals_by_interface(plugins);
    for (Json& plugin : plugins)
        for (Json& type : plugin["types"])
            for (Json& interface : type["interfaces"])
                interface["signals"] = declared.value(text_at(interface, "name"), Json::array());
}

} // namespace

Outlines::Outlines(const Words& paths) {
    for (const std::string& path : paths) {
        std::error_code ignored;
        const bool is_directory = std::filesystem::is_directory(path, ignored);
        const std::size_t before = plugins.size();
        for (const std::string& each : is_directory ? libraries_in(path) : Words{path}) try {
                plugins.push_back(Outliner(each, Manifest(each)).plugin);
            } catch (const Error& error) {
                if (is_directory && error.code() == TN_NO_MANIFEST) continue;
                print_error(error);
                are_complete = false;
            }
        if (is_directory && plugins.size() == before) note("there is no plugin in " + path);
    }
    add_interface_signals(plugins);
}

} // namespace tenon::cli
