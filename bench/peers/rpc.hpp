// The peers of the remote rows are programs of their own, since each has its own event loop or
// threads. Such a program forks a server, and makes calls to it when it is told to.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <string_view>
#include <vector>

#include <sys/prctl.h>
#include <unistd.h>

namespace bench {

// Its first and last bytes add up to 5, as the arguments of the small call do.
inline std::vector<std::uint8_t> make_bulk() {
    std::vector<std::uint8_t> bytes(1'000'000, 2);
    bytes.back() = 3;
    return bytes;
}

// Returns true in the server, which ends with the client.
inline bool fork_server() { return fork() == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0; }

// For each count on standard input, makes that many calls, and prints the nanoseconds that they
// took. Returns the exit status.
template <class Call> int time_calls(const Call& call) {
    for (std::int64_t count = 0; std::cin >> count;) {
        const auto start = std::chrono::steady_clock::now();
        for (; count > 0; --count)
            if (call() != 5) return 1;
        std::cout << (std::chrono::steady_clock::now() - start).count() << '\n' << std::flush;
    }
    return 0;
}

} // namespace bench
