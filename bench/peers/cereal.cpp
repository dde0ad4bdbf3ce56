#include "serialisers.hpp"

#ifdef HAVE_CEREAL

#include <memory>
#include <sstream>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>

#include "plugins/data.hpp"

namespace bench {

template <class Archive> void serialize(Archive& archive, Track& track) {
    archive(track.label, track.x, track.y, track.hits);
}

namespace {

struct EditedTrack {
    // This reads the old format. cereal's class versions would cost a look-up for each track.
    template <class Archive> void load(Archive& archive) { archive(label, x, y, hits); }

    std::string label;
    double x = 0;
    double speed = initial_speed;
    double y = 0;
    int hits = 0;
};

} // namespace

// The stream keeps its memory from one sample to the next. Destroying the maps is not timed.
Peer cereal_reload() {
    const auto stream = std::make_shared<std::stringstream>();
    const auto convert = [stream](std::int64_t count) {
        const Tracks tracks = make_tracks(count);
        std::map<int, EditedTrack> edited;
        stream->seekp(0);
        stream->seekg(0);
        const auto start = std::chrono::steady_clock::now();
        cereal::BinaryOutputArchive{*stream}(tracks);
        cereal::BinaryInputArchive{*stream}(edited);
        count_only(std::chrono::steady_clock::now() - start);
        check(count_converted(edited) == count);
    };
    return {"cereal", convert};
}

} // namespace bench

#else

bench::Peer bench::cereal_reload() { return {"cereal", {}}; }

#endif
