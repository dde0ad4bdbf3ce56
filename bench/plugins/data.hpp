// Ordinary structs, and the work that Tenon's side and its peers both do with them. Where EDITED is
// defined, each struct has gained a field.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Reading {
    std::string sensor;
#ifdef EDITED
    std::optional<double> gain;
#endif
    std::vector<double> values;
};

// This is all that a receiver does in a timed call. Reading every value would hide the call's cost.
template <class Values> double glance_at(const std::string& sensor, const Values& values) {
    return static_cast<double>(sensor.size()) + values[0] + values[values.size() - 1];
}

// The values are 1 to 1,000, and the name is too long to be stored inside its string.
inline Reading make_reading() {
    Reading reading;
    reading.sensor = "front left range finder";
    for (int i = 1; i <= 1000; ++i) reading.values.push_back(i);
    return reading;
}

inline std::vector<std::int64_t> make_numbers(std::int64_t count) {
    std::vector<std::int64_t> numbers(static_cast<std::size_t>(count));
    std::int64_t next = 0;
    for (std::int64_t& each : numbers) each = next++;
    return numbers;
}

// Returns how many of the numbers are what make_numbers() put in their place.
inline std::int64_t count_intact(const std::vector<std::int64_t>& numbers) {
    std::int64_t next = 0;
    std::int64_t intact = 0;
    for (const std::int64_t each : numbers) intact += each == next++;
    return intact;
}

inline constexpr double initial_speed = 1.5;

struct Track {
    std::string label;
    double x = 0;
#ifdef EDITED
    double speed = initial_speed;
#endif
    double y = 0;
    int hits = 0;
};

using Tracks = std::map<int, Track>;

inline Tracks make_tracks(std::int64_t count) {
    Tracks tracks;
    for (int id = 0; id < count; ++id) {
        Track& track = tracks.try_emplace(tracks.end(), id)->second;
        track.label = std::to_string(id);
        track.x = id + 0.25;
        track.y = id + 0.5;
        track.hits = id + 1;
    }
    return tracks;
}

// Returns how many tracks have both the values from make_tracks() and the new field's initialiser.
template <class Edited> std::int64_t count_converted(const std::map<int, Edited>& tracks) {
    std::int64_t converted = 0;
    for (const auto& [id, track] : tracks)
        converted += track.label == std::to_string(id) && track.x == id + 0.25 &&
                     track.y == id + 0.5 && track.hits == id + 1 && track.speed == initial_speed;
    return converted;
}

} // namespace bench
