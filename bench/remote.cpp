// Calls to an isolated plugin.
#include <array>
#include <memory>
#include <string>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <tenon/remote.hpp>

#include "peers/rpc.hpp"
#include "plugins/service.hpp"
#include "rows.hpp"

namespace bench {
namespace {

struct IsolatedService {
    tenon::Runtime runtime;
    tenon::Plugin plugin = tenon::load_isolated(runtime, SERVICE);
    tenon::Ref<Service> service = runtime.create<Service>("Sums");
};

// Runs one of the programs that peers/rpc.hpp describes.
class PeerProgram {
public:
    PeerProgram(std::string path, std::string work) {
        check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets_.data()) == 0);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, sockets_[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, sockets_[1], STDOUT_FILENO);
        std::array<char*, 3> arguments = {path.data(), work.data(), nullptr};
        check(posix_spawn(&process_, path.c_str(), &actions, nullptr, arguments.data(), environ) ==
              0);
        posix_spawn_file_actions_destroy(&actions);
        close(sockets_[1]);
    }
    PeerProgram(const PeerProgram&) = delete;
    PeerProgram& operator=(const PeerProgram&) = delete;
    ~PeerProgram() {
        close(sockets_[0]);
        waitpid(process_, nullptr, 0);
    }

    void call(std::int64_t count) const {
        const std::string order = std::to_string(count) + '\n';
        std::array<char, 32> answer{};
        check(write(sockets_[0], order.data(), order.size()) > 0);
        check(read(sockets_[0], answer.data(), answer.size() - 1) > 0);
        count_only(std::chrono::nanoseconds(std::stoll(answer.data())));
    }

private:
    std::array<int, 2> sockets_{};
    pid_t process_ = 0;
};

std::vector<Peer> rpc_peers(const char* work) {
    const auto loop = [work](const std::string& path) -> Loop {
        if (path.empty()) return nullptr;
        return [peer = std::make_shared<PeerProgram>(path, work)](std::int64_t count) {
            peer->call(count);
        };
    };
    return {{"Cap'n Proto", loop(CAPNP_PEER)}, {"gRPC", loop(GRPC_PEER)}};
}

} // namespace

Row remote_call() {
    const auto ours = std::make_shared<IsolatedService>();
    return {"remote_call", 1.5, repeat([ours] { check(ours->service->add(hide(2), 3) == 5); }),
            rpc_peers("call"), 500};
}

Row remote_bulk() {
    const auto ours = std::make_shared<IsolatedService>();
    return {"remote_bulk", 1.2,
            repeat([ours, bytes = make_bulk()] { check(ours->service->add_ends(bytes) == 5); }),
            rpc_peers("bulk"), 50};
}

} // namespace bench
