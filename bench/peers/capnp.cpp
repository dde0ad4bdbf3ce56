// Usage: bench_capnp call|bulk
#include <array>

#include <capnp/rpc-twoparty.h>
#include <sums.capnp.h>
#include <sys/socket.h>

#include "peers/rpc.hpp"

namespace {

// NOLINTNEXTLINE(*-virtual-class-destructor): kj::Own destroys it as what it is.
class Server final : public Sums::Server {
protected:
    kj::Promise<void> add(AddContext call) override {
        const int sum = call.getParams().getA() + call.getParams().getB();
        call.getResults(capnp::MessageSize{4, 0}).setSum(sum);
        return kj::READY_NOW;
    }
    kj::Promise<void> addEnds(AddEndsContext call) override {
        const capnp::Data::Reader bytes = call.getParams().getBytes();
        call.getResults(capnp::MessageSize{4, 0}).setSum(bytes.front() + bytes.back());
        return kj::READY_NOW;
    }
};

} // namespace

int main(int argc, char** argv) try {
    std::array<int, 2> sockets{};
    if (argc != 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0) return 2;
    const bool is_server = bench::fork_server();
    kj::AsyncIoContext io = kj::setupAsyncIo();
    kj::Own<kj::AsyncIoStream> stream =
        io.lowLevelProvider->wrapSocketFd(sockets[is_server ? 1 : 0]);
    if (is_server) {
        capnp::TwoPartyServer server(kj::heap<Server>());
        server.accept(*stream).wait(io.waitScope);
        return 0;
    }
    capnp::TwoPartyClient client(*stream);
    Sums::Client sums = client.bootstrap().castAs<Sums>();
    if (std::string_view(argv[1]) == "call")
        return bench::time_calls([&] {
            auto request = sums.addRequest(capnp::MessageSize{4, 0});
            request.setA(2);
            request.setB(3);
            return request.send().wait(io.waitScope).getSum();
        });
    return bench::time_calls([&, bytes = bench::make_bulk()] {
        auto request = sums.addEndsRequest(capnp::MessageSize{bytes.size() / 8 + 4, 0});
        request.setBytes({bytes.data(), bytes.size()});
        return request.send().wait(io.waitScope).getSum();
    });
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
