// Usage: bench_grpc call|bulk
#include <grpcpp/grpcpp.h>
#include <sums.grpc.pb.h>

#include "peers/rpc.hpp"

namespace {

class Server final : public sums::Sums::Service {
public:
    grpc::Status Add(grpc::ServerContext* /*call*/, const sums::Two* in, sums::Sum* out) override {
        out->set_sum(in->a() + in->b());
        return grpc::Status::OK;
    }
    grpc::Status AddEnds(grpc::ServerContext* /*call*/, const sums::Bulk* in,
                         sums::Sum* out) override {
        out->set_sum(in->bytes().front() + in->bytes().back());
        return grpc::Status::OK;
    }
};

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const std::string address = "unix-abstract:tenon-bench-" + std::to_string(getpid());
    if (bench::fork_server()) {
        Server server;
        grpc::ServerBuilder builder;
        builder.AddListeningPort(address, grpc::InsecureServerCredentials())
            .RegisterService(&server);
        builder.BuildAndStart()->Wait();
        return 0;
    }
    const auto channel = grpc::CreateChannel(address, grpc::InsecureChannelCredentials());
    if (!channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::seconds(30)))
        return 1;
    const auto stub = sums::Sums::NewStub(channel);
    const bool is_bulk = std::string_view(argv[1]) == "bulk";
    sums::Two two;
    two.set_a(2);
    two.set_b(3);
    sums::Bulk bulk;
    const std::vector<std::uint8_t> bytes = bench::make_bulk();
    bulk.set_bytes(bytes.data(), bytes.size());
    return bench::time_calls([&] {
        grpc::ClientContext call;
        sums::Sum out;
        const grpc::Status status =
            is_bulk ? stub->AddEnds(&call, bulk, &out) : stub->Add(&call, two, &out);
        return status.ok() ? out.sum() : 0;
    });
}
