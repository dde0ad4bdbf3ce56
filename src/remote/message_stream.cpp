#include "remote/message_stream.hpp"

#include <vector>

#include <capnp/any.h>

namespace tenon::remote {
namespace {

// Walks the whole message with a reader that may read no more than its size, and otherwise throws.
void check_size(capnp::MessageReader& message, int nesting) {
    std::vector<kj::ArrayPtr<const capnp::word>> segments;
    std::size_t words = 8; // Reading the root counts as a few words.
    for (unsigned i = 0; message.getSegment(i).begin(); ++i)
        words += segments.emplace_back(message.getSegment(i)).size();
    capnp::SegmentArrayMessageReader again({segments.data(), segments.size()}, {words, nesting});
    std::ignore = again.getRoot<capnp::AnyPointer>().targetSize();
}

// NOLINTNEXTLINE(*-virtual-class-destructor): kj::Own destroys it as what it is.
class CheckedStream final : public capnp::MessageStream {
public:
    using Segments = kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>>;
    using Incoming = kj::Maybe<capnp::MessageReaderAndFds>;

    CheckedStream(kj::AsyncIoStream& bytes, std::function<bool()> may_read)
        : inner_(bytes), may_read_(std::move(may_read)) {}

    kj::Promise<Incoming> tryReadMessage(kj::ArrayPtr<kj::AutoCloseFd> descriptors,
                                         capnp::ReaderOptions options,
                                         kj::ArrayPtr<capnp::word> scratch) override {
        if (!may_read_()) return kj::Exception(kj::Exception::Type::OVERLOADED, "", 0);
        return inner_.tryReadMessage(descriptors, options, scratch)
            .then([options](Incoming incoming) {
                KJ_IF_MAYBE (message, incoming) check_size(*message->reader, options.nestingLimit);
                return incoming;
            });
    }

    kj::Promise<void> writeMessage(kj::ArrayPtr<const int> descriptors,
                                   Segments segments) override {
        return inner_.writeMessage(descriptors, segments);
    }
    kj::Promise<void> writeMessages(kj::ArrayPtr<Segments> messages) override {
        return inner_.writeMessages(messages);
    }
    kj::Maybe<int> getSendBufferSize() override { return inner_.getSendBufferSize(); }
    kj::Promise<void> end() override { return inner_.end(); }

private:
    capnp::AsyncIoMessageStream inner_;
    const std::function<bool()> may_read_;
};

} // namespace

kj::Own<capnp::MessageStream> make_message_stream(kj::AsyncIoStream& bytes,
                                                  std::function<bool()> may_read) {
    if (!may_read) return kj::heap<capnp::AsyncIoMessageStream>(bytes);
    return kj::heap<CheckedStream>(bytes, std::move(may_read));
}

} // namespace tenon::remote
