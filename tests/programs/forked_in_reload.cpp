// Forks while other threads reload, create and call. Each child must be able to do the same.
#include <iostream>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <tenon/tenon.hpp>

int main() try {
    const tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(PLUGIN_DIRECTORY "/libtally1.so");
    std::vector<tenon::Ref<>> objects(2000);
    for (tenon::Ref<>& each : objects) each = runtime.create("demo.Tally");
    const std::jthread reloader([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) plugin.reload();
    });
    const std::jthread caller([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            const tenon::Hold hold = plugin.hold();
            runtime.create("demo.Tally").call("add", 1);
        }
    });
    for (int i = 0; i < 40; ++i) {
        usleep(700);
        const pid_t child = fork();
        if (child == 0) {
            alarm(30);
            const bool counts = objects.front().call("add", 2).as<int>() == 2 &&
                                runtime.create("demo.Tally").call("add", 3).as<int>() == 3;
            if (i % 2 == 0) plugin.reload(PLUGIN_DIRECTORY "/libtally2.so");
            objects.clear();
            plugin.unload();
            _exit(counts && !plugin.is_loaded() ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        if (status != 0) throw std::runtime_error("a child ended with " + std::to_string(status));
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
