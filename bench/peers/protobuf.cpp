#include "serialisers.hpp"

#ifdef HAVE_PROTOBUF

#include <algorithm>
#include <memory>

#include <reading.pb.h>

#include "plugins/data.hpp"

namespace bench {

// Both messages and the buffer are reused, so a call allocates nothing.
Peer protobuf_call() {
    struct Channel {
        wire::Reading sent;
        std::vector<std::uint8_t> buffer;
        wire::EditedReading received;
    };
    const Reading reading = make_reading();
    const auto channel = std::make_shared<Channel>();
    channel->sent.set_sensor(reading.sensor);
    channel->sent.mutable_values()->Add(reading.values.begin(), reading.values.end());
    channel->buffer.resize(channel->sent.ByteSizeLong());

    const auto send = [channel] {
        auto& [sent, buffer, received] = *hide(channel.get());
        check(sent.SerializeToArray(buffer.data(), static_cast<int>(buffer.size())) &&
              received.ParseFromArray(buffer.data(), sent.GetCachedSize()));
        return glance_at(received.sensor(), received.values());
    };
    check(send() == glance_at(reading.sensor, reading.values));
    check(channel->received.sensor() == reading.sensor && !channel->received.has_gain() &&
          std::ranges::equal(channel->received.values(), reading.values));
    return {"protobuf", repeat([send] { keep(send()); })};
}

} // namespace bench

#else

bench::Peer bench::protobuf_call() { return {"protobuf", {}}; }

#endif
