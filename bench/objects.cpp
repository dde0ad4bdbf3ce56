// Calling, creating and holding objects.
#include <memory>

#include "peers/native.hpp"
#include "peers/poco.hpp"
#include "peers/serialisers.hpp"
#include "plugins/adder.hpp"
#include "plugins/receiver.hpp"
#include "rows.hpp"

namespace bench {
namespace {

std::shared_ptr<tenon::Runtime> runtime_with(const char* plugin) {
    auto runtime = std::make_shared<tenon::Runtime>();
    runtime->load(plugin);
    return runtime;
}

// Passes a Reading to the Sink of that plugin.
Loop send_reading(const char* plugin) {
    const auto runtime = runtime_with(plugin);
    const auto sink = runtime->create<Receiver>("Sink");
    const Reading reading = make_reading();
    check(sink->is_intact(reading) &&
          sink->glance(reading) == glance_at(reading.sensor, reading.values));
    return repeat([runtime, sink, reading] { keep((*hide(&sink))->glance(reading)); });
}

} // namespace

Row call() {
    const auto runtime = runtime_with(ONE_TYPE);
    const auto ours = runtime->create<Adder>("Small");
    const auto theirs = std::make_shared<native::Small>();
    check(ours->add(2, 3) == 5 && theirs->add(2, 3) == 5);
    return {"call",
            repeat([runtime, ours] { keep((*hide(&ours))->add(2, 3)); }),
            {{"virtual call", repeat([theirs] { keep((*hide(&theirs))->add(2, 3)); })}}};
}

Row call_held() {
    const auto runtime = runtime_with(ONE_TYPE);
    const auto ours = [runtime, adder = runtime->create<Adder>("Small")](std::int64_t count) {
        const tenon::Entered<Adder> entered = adder.enter();
        check(entered->add(2, 3) == 5);
        for (; count > 0; --count) keep((*hide(&entered))->add(2, 3));
    };
    const auto theirs = std::make_shared<native::Small>();
    return {"call_held",
            ours,
            {{"virtual call", repeat([theirs] { keep((*hide(&theirs))->add(2, 3)); })}}};
}

Row call_record() {
    const auto theirs = std::make_shared<native::Sink>();
    const Reading reading = make_reading();
    check(theirs->glance(reading) == glance_at(reading.sensor, reading.values));
    const auto send = [theirs, reading] { keep((*hide(&theirs))->glance(reading)); };
    return {"call_record", send_reading(STRUCTS), {{"virtual call", repeat(send)}}};
}

Row call_converted() { return {"call_converted", send_reading(EDITED_STRUCTS), {protobuf_call()}}; }

Row create_handle() {
    const auto runtime = runtime_with(ONE_TYPE);
    const tenon::Type type = runtime->type("Small");
    check(type.create<Adder>()->add(2, 3) == 5);
    return {"create_handle",
            repeat([runtime, type] { keep(hide(&type)->create<Adder>().handle()); }),
            {{"make_shared", repeat([] { keep(std::make_shared<native::Small>().get()); })}}};
}

Row create_name() {
    const auto runtime = runtime_with(MANY_TYPES);
    const std::string name = "BenchSmall0500";
    for (const char* each : {"BenchSmall0000", name.c_str(), "BenchSmall0999"})
        check(runtime->create<Adder>(each)->add(2, 3) == 5);
    return {"create_name",
            repeat([=] { keep(runtime->create<Adder>(*hide(&name)).handle()); }),
            {poco::create_name(name)}};
}

Row retain_release() {
    const auto runtime = runtime_with(ONE_TYPE);
    const auto ours = runtime->create<Adder>("Small");
    const auto theirs = std::make_shared<native::Small>();
    const auto copy = [](auto handle) { return handle; };
    check(copy(ours) == ours);
    return {"retain_release",
            repeat([runtime, ours, copy] { keep(copy(*hide(&ours)).handle()); }),
            {{"shared_ptr", repeat([theirs, copy] { keep(copy(*hide(&theirs)).get()); })}}};
}

} // namespace bench
