// Calls to an isolated plugin.
#include <memory>

#include <tenon/remote.hpp>

#include "peers/rpc.hpp"
#include "plugins/service.hpp"
#include "program.hpp"
#include "rows.hpp"

namespace bench {
namespace {

struct IsolatedService {
    tenon::Runtime runtime;
    tenon::Plugin plugin = tenon::load_isolated(runtime, SERVICE);
    tenon::Ref<Service> service = runtime.create<Service>("Sums");
};

std::vector<Peer> rpc_peers(const char* work) {
    return {{"Cap'n Proto", loop_in_program({CAPNP_PEER, work})},
            {"gRPC", loop_in_program({GRPC_PEER, work})}};
}

} // namespace

Row remote_call() {
    const auto ours = std::make_shared<IsolatedService>();
    return {"remote_call", repeat([ours] { check(ours->service->add(hide(2), 3) == 5); }),
            rpc_peers("call"), 500};
}

Row remote_bulk() {
    const auto ours = std::make_shared<IsolatedService>();
    return {"remote_bulk",
            repeat([ours, bytes = make_bulk()] { check(ours->service->add_ends(bytes) == 5); }),
            rpc_peers("bulk"), 50};
}

} // namespace bench
