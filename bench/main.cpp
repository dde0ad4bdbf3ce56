// Usage: bench [--json] [--once] [ROW...]
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <string_view>
#include <thread>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "rows.hpp"

namespace {

using Json = nlohmann::ordered_json;

constexpr std::pair<std::string_view, bench::Row (*)()> all_rows[] = {
    {"call", bench::call},
    {"call_held", bench::call_held},
    {"call_record", bench::call_record},
    {"call_converted", bench::call_converted},
    {"cast_class", bench::cast_class},
    {"cast_interface", bench::cast_interface},
    {"create_handle", bench::create_handle},
    {"create_name", bench::create_name},
    {"retain_release", bench::retain_release},
    {"invoke_cached", bench::invoke_cached},
    {"invoke_name", bench::invoke_name},
    {"property_name", bench::property_name},
    {"emit", bench::emit_signal},
    {"emit_method", bench::emit_method},
    {"queue_async", bench::queue_async},
    {"queue_sync", bench::queue_sync},
    {"queue_mixed", bench::queue_mixed},
    {"queue_pingpong", bench::queue_pingpong},
    {"queue_many", bench::queue_many},
    {"queue_fanout", bench::queue_fanout},
    {"discover", bench::discover},
    {"load_cycle", bench::load_cycle},
    {"reload_pause", bench::reload_pause},
    {"reload_large", bench::reload_large},
    {"reload_converted", bench::reload_converted},
    {"foreign_call", bench::foreign_call},
    {"helper_call", bench::helper_call},
    {"rv64_compute", bench::rv64_compute},
    {"rv64_helpers", bench::rv64_helpers},
    {"remote_call", bench::remote_call},
    {"remote_bulk", bench::remote_bulk},
    {"python_call", bench::python_call},
    {"python_property", bench::python_property},
    {"plugin_build", bench::plugin_build}};

// These are named like rows, but are no part of the JSON.
constexpr std::pair<std::string_view, std::string (*)()> all_extras[] = {
    {"compile_time", bench::compile_time},
    {"footprint", bench::footprint},
    {"crowd", bench::crowd},
    {"scale", bench::scale}};

Json to_json(const bench::Row& row, const bench::Result& result) {
    return {{"row", row.name},
            {"tenon", result.tenon},
            {"peer", result.peer ? Json(*result.peer) : Json()},
            {"peer_name", result.peer_name},
            {"ratio", result.peer ? Json(result.tenon / *result.peer) : Json()}};
}

void print(const bench::Row& row, const bench::Result& result) {
    std::printf("%-16s %13.2f  %-14s", row.name.c_str(), result.tenon, result.peer_name.c_str());
    if (result.peer) {
        std::printf(" %13.2f %7.4f\n", *result.peer, result.tenon / *result.peer);
    } else {
        std::printf(" %13s\n", "missing");
    }
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<std::string_view> wanted(argv + 1, argv + argc);
    const bool json = std::erase(wanted, "--json") > 0;
    if (std::erase(wanted, "--once") > 0) bench::take_one_sample();
    for (const std::string_view name : wanted) {
        const auto has_it = [&](const auto& each) { return each.first == name; };
        if (std::ranges::any_of(all_rows, has_it) || std::ranges::any_of(all_extras, has_it))
            continue;
        std::cerr << "bench: there is no row " << name
                  << "\nusage: bench [--json] [--once] [ROW...]\n";
        return 2;
    }
    // glibc and libstdc++ skip their atomic operations until a second thread exists.
    std::thread(pause).detach();

    if (!json)
        std::printf("%-16s %13s  %-14s %13s %7s\n", "row", "Tenon ns", "peer", "peer ns", "ratio");
    const auto is_wanted = [&](std::string_view name) {
        return wanted.empty() || std::ranges::count(wanted, name) > 0;
    };
    Json rows = Json::array();
    for (const auto& [name, set_up] : all_rows) {
        if (!is_wanted(name)) continue;
        const bench::Row row = set_up();
        const bench::Result result = bench::measure(row);
        rows.push_back(to_json(row, result));
        if (!json) print(row, result);
    }
    for (const auto& [name, text] : all_extras)
        if (!json && is_wanted(name)) std::cout << '\n' << text() << '\n' << std::flush;
    if (json) std::cout << rows.dump(2) << '\n';
} catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
}
