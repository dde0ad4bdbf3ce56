// Prints a growing log through a filter plugin, until SIGINT or SIGTERM. SIGHUP reloads the filter.
// The work runs on the main queue, so nothing needs a lock.
#include <csignal>
#include <filesystem>
#include <iostream>
#include <span>

#include "filter.hpp"
#include "log_reader.hpp"

namespace {

template <class Handler> tenon::Source start(tenon::Source source, Handler handler) {
    source.on_event(std::move(handler));
    source.activate();
    return source;
}

int follow_log(const char* log, const char* plugin_path, std::span<char*> settings) {
    const tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(plugin_path);
    const tenon::Ref<follow::Filter> filter = plugin.create<follow::Filter>("follow.Filter");
    for (const std::string_view setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string_view::npos)
            throw std::runtime_error(std::string(setting) + " is not NAME=VALUE");
        filter.set_text(setting.substr(0, equals), setting.substr(equals + 1));
    }

    std::optional<int> status;
    runtime.set_error_handler([&](tn_status, std::string_view message) {
        std::cerr << "follow: " << message << '\n';
        status = 1;
    });
    follow::LogReader reader(log, [&](std::string_view line) {
        if (const auto passed = filter->pass(line)) std::cout << *passed << '\n';
    });

    // A block at a time, so that a long log does not keep the signals waiting.
    const tenon::MainQueue queue = runtime.main_queue();
    const tenon::Source unread = tenon::Source::data(queue, tenon::Merge::Or, "reader");
    start(unread, [&] {
        if (reader.read_some()) unread.merge(1);
        if (!std::cout.flush()) throw std::runtime_error("cannot write the output");
    });
    const auto reload = [&] {
        try {
            std::cerr << "follow: " << plugin.reload() << '\n';
        } catch (const tenon::Error& error) {
            std::cerr << "follow: " << error.what() << '\n'; // The old filter goes on.
        }
    };
    // These wait on the pool, and only once, so a second signal ends it even if the output is
    // stuck.
    const auto stop_on = [&](int number) {
        const tenon::Source source = tenon::Source::signal(runtime.global_queue(), number);
        return start(source, [source, queue, &status] {
            source.cancel();
            queue.async([&status] { status = status.value_or(0); });
        });
    };
    const tenon::Source sources[] = {
        start(tenon::Source::file(queue, log), [&] { unread.merge(1); }),
        start(tenon::Source::signal(queue, SIGHUP), reload), stop_on(SIGINT), stop_on(SIGTERM)};
    if (!std::filesystem::exists(log)) std::cerr << "follow: waiting for " << log << '\n';
    unread.merge(1);
    while (!status) queue.drain(std::chrono::hours::max());
    reader.finish_line();
    return *status;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc >= 3) return follow_log(argv[1], argv[2], {argv + 3, argv + argc});
    std::cerr << "usage: follow LOG FILTER_PLUGIN [NAME=VALUE...]\n";
    return 2;
} catch (const std::exception& error) {
    std::cerr << "follow: " << error.what() << '\n';
    return 1;
}
