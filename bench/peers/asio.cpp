// Strands, on a pool with a thread for each core.
#include "queue_work.hpp"

#ifdef HAVE_ASIO

#include <thread>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

namespace bench {
namespace {

struct Asio {
    using Queue = boost::asio::strand<boost::asio::thread_pool::executor_type>;

    Queue serial() const {
        static auto* const pool = new boost::asio::thread_pool(std::thread::hardware_concurrency());
        return boost::asio::make_strand(*pool);
    }
    template <class Task> void async(const Queue& queue, Task task) {
        boost::asio::post(queue, task);
    }
};

} // namespace

QueuePeer asio_queues() {
    return {.async = loop_of<SerialWork<Asio>>(),
            .pingpong = loop_of<Rally<Asio>>(),
            .many = loop_of<ManyQueues<Asio>>()};
}

} // namespace bench

#else

bench::QueuePeer bench::asio_queues() { return {}; }

#endif
