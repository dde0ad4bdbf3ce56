#include "cli/outline.hpp"

#include <algorithm>
#include <filesystem>

#include <tenon/library.h>
#include <tenon/manifest.hpp>

#include "cli/common/members.hpp"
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
                  {"helpers", Json::array()},
                  {"hazards", Json::array()}};
        for (const Record& each : manifest.records()) add(lower_case(each.kind), each);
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
        } else if (kind == "type") {
            Json type = {{"name", name}, {"description", ""}, {"parent", TN_TYPE_OBJECT}};
            for (const char* list : {"traits", "manifests", "prerequisites", "interfaces",
                                     "methods", "properties", "links", "signals", "hooks"})
                type[list] = Json::array();
            type_ = described_ = &plugin["types"].emplace_back(std::move(type));
        } else if (type_ && !add_to_type(kind, name) && !add_member(kind, name, detail)) {
            add_to_last(kind, detail);
        }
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

    void add_to_last(const std::string& kind, const std::string& detail) const {
        if (kind == "description") (*described_)["description"] = detail;
        if ((*type_)["properties"].empty()) return;
        Json& property = (*type_)["properties"].back();
        if (is_among(kind, {"getter", "field"})) property["readable"] = true;
        if (is_among(kind, {"setter", "field"})) property["writable"] = true;
        if (kind == "stored") property["stored"] = true;
        if (is_among(kind, {"default", "minimum", "maximum"}))
            property[kind] = as_typed(detail, text_at(property, "signature"));
    }

    // Reformats a property's default or bound for people to read. The manifest of a C++ plugin
    // gives a float in hexadecimal and an enum as a number.
    static std::string as_typed(const std::string& text, const std::string& signature) {
        tn_shape shape = 0;
        tn_value value{};
        const bool is_read = tn_shape_parse(signature.c_str(), &shape, nullptr) == TN_OK &&
                             tn_value_parse(text.c_str(), shape, &value, nullptr) == TN_OK;
        const Value read = Value::adopt(value);
        return is_read ? with_enum_name(read, signature).to_string() : text;
    }

    Json* type_ = nullptr;
    Json* described_ = nullptr;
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
