#include "cli/shell/status.hpp"

#include <array>
#include <ctime>

#include <nlohmann/json.hpp>

#include <tenon/tenon.hpp>

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

using StatusJson = nlohmann::ordered_json;

StatusJson status_as_json(const Value& value) {
    switch (value.kind()) {
    case TN_KIND_NONE: return nullptr;
    case TN_KIND_BOOL: return value.as<bool>();
    case TN_KIND_INT: return value.as<std::int64_t>();
    case TN_KIND_UINT: return value.as<std::uint64_t>();
    case TN_KIND_FLOAT: return value.as<double>();
    case TN_KIND_LIST: {
        StatusJson items = StatusJson::array();
        for (const Value& each : value.as<std::vector<Value>>())
            items.push_back(status_as_json(each));
        return items;
    }
    case TN_KIND_MAP: {
        StatusJson entries = StatusJson::object();
        for (const auto& [key, each] : value.as<std::vector<std::pair<std::string, Value>>>())
            entries[key] = status_as_json(each);
        return entries;
    }
    default: return value.to_text();
    }
}

std::string status_text(const StatusJson& object, const char* key) {
    return object.at(key).get<std::string>();
}

std::string counted(std::size_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void print_generation(const StatusJson& code) {
    std::string line = fmt::format("    version {}, {}", status_text(code, "version"),
                                   code.at("current").get<bool>() ? "current" : "old");
    if (code.at("isolated").get<bool>())
        line += code.at("process").is_null() ? ", isolated, with no process"
                                             : ", in process " + code.at("process").dump();
    std::string objects;
    for (const auto& each : code.at("objects").items())
        objects +=
            fmt::format("{}{} {}", objects.empty() ? "" : ", ", each.value().dump(), each.key());
    print_line(printable(fmt::format("{}: {}", line, objects.empty() ? "no objects" : objects)));
}

void print_queue(const StatusJson& queue) {
    print_line(printable(fmt::format("  {}: {}, {} waiting{}{}", status_text(queue, "label"),
                                     counted(queue.at("objects").get<std::size_t>(), "object"),
                                     counted(queue.at("waiting").get<std::size_t>(), "task"),
                                     queue.at("running").get<bool>() ? ", running" : "",
                                     queue.at("suspended").get<bool>() ? ", suspended" : "")));
}

void print_reload(const StatusJson& reload) {
    const auto time = reload.at("time").get<std::time_t>();
    std::tm local{};
    std::array<char, 32> date{};
    if (localtime_r(&time, &local))
        std::ignore = std::strftime(date.data(), date.size(), "%F %T", &local);
    print_line(printable(fmt::format("  {}, paused {:.3f} ms: {}", date.data(),
                                     1000 * reload.at("pause").get<double>(),
                                     status_text(reload, "text"))));
}

} // namespace

void print_status(const Value& status, bool as_json) {
    const StatusJson all = status_as_json(status);
    if (as_json) return print_line(all.dump(-1, ' ', true, StatusJson::error_handler_t::replace));
    print_line(heading("plugins"));
    for (const StatusJson& plugin : all.at("plugins")) {
        print_line(printable(fmt::format("  {} from {}{}", status_text(plugin, "name"),
                                         status_text(plugin, "path"),
                                         plugin.at("loaded").get<bool>() ? "" : ", not loaded")));
        for (const StatusJson& each : plugin.at("generations")) print_generation(each);
    }
    print_line(heading("queues"));
    for (const StatusJson& each : all.at("queues")) print_queue(each);
    print_line(heading("reloads"));
    for (const StatusJson& each : all.at("reloads")) print_reload(each);
}

} // namespace tenon::cli
