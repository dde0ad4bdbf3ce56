// The host's side of plugins/journal.h.
#pragma once

#include <functional>
#include <map>

#include "support/queues.hpp"

namespace test {

// One at a time.
class Journal {
public:
    using Events = std::vector<std::string>;

    Journal();
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    // Runs `action` in the plugin's code, each time that it reports `event`. What it throws is
    // raised.
    void on(const std::string& event, std::function<void()> action);
    void fail_on(const std::string& event, int after_passing = 0);
    void forget_actions();

    // Those since the last call.
    Events take();
    void await(const std::string& event);

private:
    static bool hear(const char* event) noexcept;

    Mailbox<std::string> events_;
    std::mutex mutex_;
    std::map<std::string, std::function<void()>> actions_;
};

// Any error that the test does not take from `errors` fails it.
struct WithJournal : testing::Test {
    WithJournal();
    ~WithJournal() override;

    tenon::Plugin load(const std::string& name) const { return runtime.load(plugin_path(name)); }

    Journal journal;
    Mailbox<std::string> errors;
    tenon::Runtime runtime;
};

} // namespace test
