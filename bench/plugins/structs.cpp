// Classes that receive and hold ordinary structs. This is built twice, the second time with EDITED.
#include "receiver.hpp"

namespace bench {
namespace {

struct Sink : Receiver {
    double glance(const Reading& reading) override {
        return glance_at(reading.sensor, reading.values);
    }
    bool is_intact(const Reading& reading) override {
#ifdef EDITED
        if (reading.gain) return false;
#endif
        const Reading sent = make_reading();
        return reading.sensor == sent.sensor && reading.values == sent.values;
    }
};

struct Buffer {
    void fill(std::int64_t count) { numbers = make_numbers(count); }
    std::int64_t intact() const { return count_intact(numbers); }

    std::vector<std::int64_t> numbers;
};

struct Tracker {
    void fill(std::int64_t count) { tracks = make_tracks(count); }
#ifdef EDITED
    std::int64_t converted() const { return count_converted(tracks); }
#else
    std::int64_t converted() const { return 0; }
#endif

    Tracks tracks;
};

} // namespace

TENON_EXPORT(tenon::type<Sink>("Sink").implements<Receiver>().reloadable());
TENON_EXPORT(tenon::type<Buffer>("Buffer")
                 .method<&Buffer::fill>("fill")
                 .method<&Buffer::intact>("intact")
                 .reloadable());
TENON_EXPORT(tenon::type<Tracker>("Tracker")
                 .method<&Tracker::fill>("fill")
                 .method<&Tracker::converted>("converted")
                 .reloadable());

} // namespace bench

TENON_PLUGIN("structs", "1");
