// The work of the queue rows, written once for every library. A library is a class with:
//   Queue serial()                a new serial queue
//   async(Queue&, task)           for a task that captures one pointer at most
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <semaphore>
#include <vector>

#include "harness.hpp"

namespace bench {

inline constexpr std::int64_t queue_tasks = 1000000;
inline constexpr std::int64_t mixed_tasks = 100000;
inline constexpr std::int64_t queue_hops = 200000;
inline constexpr std::int64_t queue_count = 10000;

// Each workload outlives its tasks, as the last of them may still be releasing `done`.
template <class Work> Loop loop_of() {
    return [work = std::make_shared<Work>()](std::int64_t count) { work->run(count); };
}

template <class Library> struct SerialWork {
    void run(std::int64_t count) {
        for (std::int64_t i = 0; i < count; ++i) library.async(queue, [] {});
        library.async(queue, [this] { done.release(); });
        done.acquire();
    }

    std::binary_semaphore done{0};
    Library library;
    typename Library::Queue queue = library.serial();
};

template <class Library> struct Rally {
    void run(std::int64_t count) {
        left = count;
        hop();
        done.acquire();
    }
    void hop() {
        if (left-- == 0) return done.release();
        library.async(queues[left % 2 == 0 ? 0 : 1], [this] { hop(); });
    }

    std::binary_semaphore done{0};
    std::int64_t left = 0;
    Library library;
    std::array<typename Library::Queue, 2> queues{library.serial(), library.serial()};
};

template <class Library> struct ManyQueues {
    ManyQueues() {
        for (std::int64_t i = 0; i < queue_count; ++i) queues.push_back(library.serial());
    }
    void run(std::int64_t count) {
        busy = queue_count;
        for (std::int64_t round = 1; round < count / queue_count; ++round)
            for (auto& queue : queues) library.async(queue, [] {});
        for (auto& queue : queues)
            library.async(queue, [this] {
                if (--busy == 0) done.release();
            });
        done.acquire();
    }

    std::binary_semaphore done{0};
    std::atomic<std::int64_t> busy = 0;
    Library library;
    std::vector<typename Library::Queue> queues;
};

// The peers' loops are empty where they are not installed.
struct QueuePeer {
    Loop async{};
    Loop sync{};
    Loop pingpong{};
    Loop many{};
    Loop fanout{};
    Loop mixed{};
};

QueuePeer libdispatch_queues();
QueuePeer asio_queues();
QueuePeer tbb_queues();

} // namespace bench
