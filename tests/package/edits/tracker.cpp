#include <cstdio>
#include <deque>
#include <memory>
#include <mutex>
#include <regex>
#include <unordered_map>

#include "messages.hpp"

class Tracker : public Follower, public Census {
public:
    void feed(const Reading& reading) override {
        if (!std::regex_match(reading.sensor, wanted_)) return;
        const std::lock_guard lock(mutex_);
        by_sensor_[reading.sensor].push_back(reading);
        mode_ = Mode::follow;
        std::fputc('.', journal_.get());
    }
    std::map<std::string, std::vector<Reading>> tracks() const override {
        const std::lock_guard lock(mutex_);
        std::map<std::string, std::vector<Reading>> all;
        for (const auto& [sensor, readings] : by_sensor_)
            all[sensor].assign(readings.begin(), readings.end());
        return all;
    }
    Mode mode() const override { return mode_; }
    std::string describe() const override {
        return "version " + std::to_string(VERSION) + " wrote " +
               std::to_string(std::ftell(journal_.get()));
    }
#if VERSION < 3
    Count count() const override { return static_cast<int>(by_sensor_.size()); }
#else
    Count count() const override { return std::to_string(by_sensor_.size()) + " sensors"; }
#endif

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    mutable std::mutex mutex_;
    std::unordered_map<std::string, std::deque<Reading>> by_sensor_;
    Mode mode_ = Mode::idle;
    std::regex wanted_{"[a-z]+"};
    std::unique_ptr<std::FILE, Close> journal_{std::tmpfile()};

    // Leaving a member out does not compile. A lock starts afresh by itself.
    TENON_STATE(mutex_, by_sensor_, mode_, TENON_FRESH(wanted_), TENON_KEEP(journal_));
};

TENON_PLUGIN("tracker", "1.0.0");
TENON_EXPORT(
    tenon::type<Tracker>("demo.Tracker").implements<Follower>().implements<Census>().reloadable());
