// Returning from main does not wait for tasks, and none runs once a plugin's statics are destroyed.
#include <tenon/tenon.hpp>

int main() try {
    const tenon::Runtime runtime;
    runtime.load(PLUGIN_DIRECTORY "/libpump1.so");
    for (int i = 0; i < 4; ++i) runtime.create("test.Restless").call("start", runtime.queue());
    const tenon::Queue queue = runtime.queue();
    queue.after(std::chrono::hours(1), [] { std::abort(); });
    queue.submit([] {}).get();

    // One that has been taken for blocked is waited for too.
    const tenon::Semaphore started = runtime.semaphore();
    runtime.create("test.Restless").call("doze", queue, started);
    started.wait();
} catch (const std::exception&) {
    return 1;
}
