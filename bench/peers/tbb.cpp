#include "queue_work.hpp"

#ifdef HAVE_TBB

#include <tbb/task_group.h>

bench::QueuePeer bench::tbb_queues() {
    return {.fanout = [](std::int64_t count) {
        tbb::task_group group;
        for (; count > 0; --count) group.run([] {});
        group.wait();
    }};
}

#else

bench::QueuePeer bench::tbb_queues() { return {}; }

#endif
