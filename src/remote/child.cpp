#include "remote/child.hpp"

#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "remote/link.hpp"
#include "remote/socket_stream.hpp"

namespace tenon::remote {
namespace {

void prepare_process(int host) {
    // The second check catches a host that died before the first took effect.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != host)
        fail(TN_WRONG_STATE, "only a host of isolated plugins starts this program");
    for (const int each :
         {bridge::child_socket, bridge::child_plugin_file, bridge::child_crash_pipe})
        if (fcntl(each, F_SETFD, FD_CLOEXEC) != 0) fail_errno("the host has given no descriptors");

    // A terminal and a service manager signal the host's children too. The host decides what
    // happens then, and may still need its plugins. A handler, unlike SIG_IGN, is not inherited by
    // programs that the plugin starts.
    struct sigaction nothing{};
    nothing.sa_handler = [](int) {};
    nothing.sa_flags = SA_RESTART;
    for (const int each : {SIGINT, SIGTERM, SIGHUP}) sigaction(each, &nothing, nullptr);

    // A crash then loses no line that the plugin has printed.
    std::ignore = std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

void serve_host() {
    require_matching_libtenon();
    const Runtime runtime;
    Workers& workers = Workers::get();
    std::shared_ptr<Link> link;
    const auto on_closed = [&workers](const Error&, bool) { workers.stop_serving(); };
    // The host's first request is for the main thread, so it waits until the runtime is ready.
    std::shared_ptr<Import> host;
    workers.loop.run([&] {
        link = Link::open(make_socket_stream(workers.loop, Descriptor(bridge::child_socket)),
                          {PeerOptions::Role::Child,
                           {runtime.handle()},
                           {.is_isolation = true},
                           "the host",
                           Clock::duration::max(),
                           nullptr,
                           on_closed});
        host = link->import_process();
    });
    throw_if(libtenon().become_child(*runtime.handle(), host));
    workers.serve_as_main_thread();
    // If a call never ends, the host kills this process.
    workers.loop.run([] {});
    workers.wait_until_idle(never);
}

} // namespace
} // namespace tenon::remote

int tn_bridge_serve_host(int host) noexcept try {
    tenon::remote::prepare_process(host);
    tenon::remote::serve_host();
    return 0;
} catch (const std::exception& error) {
    std::ignore = std::fprintf(stderr, "tenon-child: %s\n", error.what());
    return 1;
}
