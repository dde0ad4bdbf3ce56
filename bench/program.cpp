#include "program.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

class Program {
public:
    explicit Program(std::vector<std::string> command) {
        check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets_.data()) == 0);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, sockets_[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, sockets_[1], STDOUT_FILENO);
        std::vector<char*> arguments(command.size() + 1);
        std::ranges::transform(command, arguments.begin(),
                               [](std::string& word) { return word.data(); });
        check(posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ) ==
              0);
        posix_spawn_file_actions_destroy(&actions);
        close(sockets_[1]);
    }
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() {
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

} // namespace

Loop loop_in_program(std::vector<std::string> command) {
    if (std::ranges::any_of(command, &std::string::empty)) return nullptr;
    return [program = std::make_shared<Program>(std::move(command))](std::int64_t count) {
        program->call(count);
    };
}

} // namespace bench
