#include "dispatch/post.hpp"

#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

void require_queue(const tn_object* object) { from<Queue>(object); }

void post_job(tn_object* queue, std::unique_ptr<Job> job) {
    Queue* const target = queue ? &from<Queue>(queue) : nullptr;
    prepare_queue_or_pool(target);
    push_to(target, *Task::make(std::move(job)).release());
}

void prepare_queue_or_pool(const Queue* queue) {
    thread_pool::refuse_after_fork();
    queue ? prepare_queue(*queue) : workers::start();
}

} // namespace tenon::core
