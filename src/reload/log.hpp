// Remembers a runtime's latest reloads, for its status.
#pragma once

#include <chrono>
#include <list>

#include "plugin/report.hpp"

namespace tenon::core {

class ReloadLog final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::ReloadLog;
    using Service::Service;

    struct Record {
        std::chrono::system_clock::time_point time;
        std::string plugins;
        bool has_succeeded;
        Clock::duration pause;
        Clock::duration waited;
        std::string text; // The report or the error.
    };

    // A watcher may try the same reload many times, so a repeated failure replaces the last.
    void add(Record record) {
        const Lock lock(mutex_);
        if (!record.has_succeeded && !records_.empty() && records_.back().text == record.text &&
            records_.back().plugins == record.plugins)
            records_.pop_back();
        records_.push_back(std::move(record));
        if (records_.size() > capacity) records_.pop_front();
    }

    // Returns the records, oldest first.
    std::vector<Record> records() {
        const Lock lock(mutex_);
        return {records_.begin(), records_.end()};
    }

private:
    static constexpr std::size_t capacity = 16;

    Mutex mutex_;
    std::list<Record> records_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
