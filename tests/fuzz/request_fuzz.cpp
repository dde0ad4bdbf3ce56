// An input is one segment of a message that holds a Request. It is decoded, and performed on a real
// object for a confined peer, which must never get the object that is not served.
// With the option --seeds=DIRECTORY, the program first writes well-formed inputs there.
#include <cstring>
#include <fstream>

#include <capnp/message.h>

#include "plugins/echo.hpp"
#include "plugins/station.hpp"
#include "remote/decoder.hpp"
#include "remote/encoder.hpp"
#include "remote/operations.hpp"

namespace {

using namespace tenon;
using namespace tenon::remote;

// The peer never answers.
struct Silence final : bridge::Channel { // NOLINT(*-virtual-class-destructor)
    tn_error* request(const bridge::Request&, tn_value&) noexcept override {
        return tn_error_new(TN_DISCONNECTED, "silence");
    }
    bool is_open() const noexcept override { return false; }
    tn_error* stand_for(tn_object&) noexcept override { return nullptr; }
    Parking park(tn_object&) noexcept override { return Parking::Refused; }
    void let_go() noexcept override {}
};

struct Served {
    test::Observation log(const test::Observation& given) const { return given; }
    Value echo(const Value& given) const { return given; }
    double mix(test::Pixel pixel, std::span<double> out, const Function<int(int)>& function) const {
        for (double& each : out) each = pixel.at.z;
        return function ? function(1) : 0;
    }

    int level = 0;
};

struct World {
    World() {
        runtime.set_error_handler([](tn_status, std::string_view) {});
        runtime.add_type(type<Served>("fuzz.Served")
                             .method<&Served::log>("log")
                             .method<&Served::echo>("echo")
                             .method<&Served::mix>("mix")
                             .property<&Served::level>("level")
                             .signal<test::Added>()
                             .link("next"));
        runtime.root().add_child("secret", secret = runtime.create("fuzz.Served"));
        runtime.root().add_child("public", served = runtime.create("fuzz.Served"));
        served.set("next", secret);
    }

    Runtime runtime;
    Ref<> secret;
    Ref<> served;
};

// A reference without a description stands for the served object.
std::vector<Value> objects_in(wire::Payload::Reader payload, const World& world, KeptTexts& texts) {
    std::vector<Value> all;
    const auto descriptions = payload.getDescriptions();
    for (const wire::Reference::Reader each : payload.getReferences()) {
        if (all.size() == 16) break;
        if (each.getDescription() >= descriptions.size()) {
            all.emplace_back(world.served);
            continue;
        }
        const kj::ArrayPtr<const char> bytes = descriptions[each.getDescription()].asChars();
        const std::string_view text(bytes.begin(), bytes.size());
        const bool is_function = each.getKind() == wire::Reference::Kind::FUNCTION;
        const bridge::Site site{world.runtime.handle()};
        const auto channel = std::make_shared<Silence>();
        tn_object* made = nullptr;
        throw_if(is_function
                     ? libtenon().make_function(site, texts.parse(text), channel, false, made)
                     : libtenon().make_proxy(site, text, channel, made));
        all.push_back(owning(is_function ? TN_KIND_FUNCTION : TN_KIND_OBJECT, made));
    }
    return all;
}

// Making a runtime takes far longer than a request, so many requests share one.
const World& current_world() {
    static std::unique_ptr<World> world;
    static unsigned uses = 0;
    if (uses++ % 256 == 0) world = std::make_unique<World>();
    return *world;
}

void serve(wire::Request::Reader request) {
    const World& world = current_world();
    KeptTexts texts(limits::kept_text_bytes);
    const std::vector<Value> objects = objects_in(request.getArguments(), world, texts);
    const Decoder decoder(request.getArguments(), objects, texts);
    Export target(tn_value_handle(TN_KIND_OBJECT, world.served.handle()),
                  weak_handle(*world.served.handle()));
    const Value result = perform({world.runtime.handle()}, {Scope(world.served)},
                                 request.getChain() % 2 ? nullptr : &target,
                                 {static_cast<Operation>(request.getOperation()),
                                  name_in(request.getName()), decoder.values()},
                                 [] {});
    const tn_value sent = result.handle();
    const Encoder encoder({&sent, 1}, limits::message_bytes);
    for (const tn_value each : encoder.handles())
        if (each.as.object == world.secret.handle()) std::abort();
    capnp::MallocMessageBuilder reply;
    encoder.write(reply.initRoot<wire::Payload>());
}

void write_seed(const std::string& path, wire::Operation operation, const char* name,
                const std::vector<Value>& arguments) {
    std::vector<tn_value> values;
    values.reserve(arguments.size());
    for (const Value& each : arguments) values.push_back(each.handle());
    const Encoder encoder(values, limits::message_bytes);
    capnp::MallocMessageBuilder message(8192);
    auto request = message.initRoot<wire::Request>();
    request.setOperation(operation);
    request.setName(name);
    wire::Payload::Builder payload = request.initArguments();
    encoder.write(payload);
    auto references = payload.initReferences(static_cast<unsigned>(encoder.handles().size()));
    auto descriptions = payload.initDescriptions(references.size());
    for (unsigned i = 0; i < references.size(); ++i) {
        const tn_value handle = encoder.handles()[i];
        tn_value text = tn_value_none();
        throw_if(libtenon().describe(*handle.as.object, text));
        const Value owned = Value::adopt(text);
        descriptions.set(i, kj::arrayPtr(text_of(text).data(), text_of(text).size()).asBytes());
        references[i].setDescription(i);
        if (tn_value_kind(handle) == TN_KIND_FUNCTION)
            references[i].setKind(wire::Reference::Kind::FUNCTION);
    }
    const kj::ArrayPtr<const char> bytes = message.getSegmentsForOutput()[0].asChars();
    std::ofstream(path, std::ios::binary)
        .write(bytes.begin(), static_cast<std::streamsize>(bytes.size()));
}

void write_seeds(const std::string& directory) {
    using enum wire::Operation;
    const World world;
    const test::Observation observation{
        "dock", {1, 2}, {{"north", test::Sky::Cloudy}}, 7, std::chrono::seconds(1)};
    const Function<int(int)> function = [](int) { return 0; };
    const Function<Value(std::int64_t)> handler = [](std::int64_t) { return Value(); };
    int count = 0;
    const auto seed = [&](wire::Operation operation, const char* name,
                          const std::vector<Value>& arguments) {
        write_seed(directory + "/seed" + std::to_string(++count), operation, name, arguments);
    };
    seed(CALL, "log", {observation});
    seed(CALL, "echo", {std::vector<Value>{observation, world.served, true, 1.5, test::Pixel()}});
    seed(CALL, "mix", {test::Pixel(), std::vector{1.0, 2.0}, function});
    seed(CONNECT, "added", {handler, "", false, true});
    seed(EMIT, "added", {"", 3});
    seed(SET, "next", {world.served});
    seed(SET_TEXT, "next", {"/"});
    seed(GET, "next", {});
    seed(RESOLVE, "../secret", {});
    seed(LET_GO, "", {1U, function});
}

} // namespace

// NOLINTBEGIN(*-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    for (const std::string_view each : std::span(*argv, static_cast<std::size_t>(*argc)))
        if (each.starts_with("--seeds=")) write_seeds(std::string(each.substr(8)));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    kj::Array<capnp::word> words = kj::heapArray<capnp::word>(size / sizeof(capnp::word));
    std::copy_n(data, words.asBytes().size(), words.asBytes().begin());
    const kj::ArrayPtr<const capnp::word> segment = words;
    // A small limit on reading keeps each input quick.
    capnp::SegmentArrayMessageReader message(kj::arrayPtr(&segment, 1), {1U << 16, 1100});
    guard(nullptr, [&] { reading([&] { serve(message.getRoot<wire::Request>()); }); });
    return 0;
}
// NOLINTEND(*-identifier-naming)
