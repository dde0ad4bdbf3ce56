// A child has none of Tenon's threads. It gets errors, not hangs, and runs none of the parent's
// tasks.
#include <atomic>
#include <iostream>

#include <sys/wait.h>
#include <tenon/tenon.hpp>
#include <unistd.h>

namespace {

template <class Code> bool is_refused(Code code) {
    try {
        code();
    } catch (const tenon::Error& error) {
        return error.code() == TN_WRONG_STATE &&
               std::string_view(error.what()).find("forked") != std::string_view::npos;
    }
    return false;
}

template <class Code> bool holds_in_child(Code code) {
    const pid_t child = fork();
    if (child == 0) _exit(code() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

} // namespace

int main() try {
    const tenon::Runtime runtime;
    tenon::Queue queue = runtime.queue("work");
    // As a daemon does: before the first task.
    if (!holds_in_child([&] { return queue.submit([] { return 7; }).get() == 7; })) return 1;

    std::atomic<int> runs = 0;
    tenon::Suspension paused = queue.suspend();
    queue.async([&] { ++runs; });
    const bool is_orderly = holds_in_child([&] {
        const bool refused =
            is_refused([&] { queue.async([] {}); }) && is_refused([&] { queue.sync([] {}); }) &&
            is_refused([&] { runtime.queue(); }) && is_refused([&] { runtime.global_queue(); });
        paused = {};
        queue.reset();
        return refused && runs == 0 && runtime.create("tenon.Object");
    });
    paused = {};
    return is_orderly && queue.sync([&] { return runs.load(); }) == 1 ? 0 : 2;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
