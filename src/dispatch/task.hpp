// A continuation: code and its context, to be run once.
#pragma once

#include <memory>

#include <tenon/queue.h>

#include "dispatch/work_list.hpp"
#include "object/code/work.hpp"

namespace tenon::core {

class Group;

// It is the state of an object of its code's owner, which it so pins without an atomic operation.
class Task : public Work {
public:
    struct Discard {
        void operator()(Task* task) const noexcept { task->finish(false); }
    };
    using Ptr = std::unique_ptr<Task, Discard>;

    // `beside` is a dispatch object; a host's task belongs to its runtime. This takes the context
    // over, so call it when nothing else can fail.
    static Ptr make(const tn_task_desc* desc, const tn_object& beside);
    static Ptr make(std::unique_ptr<Job> job);

    // For a function that cleans up after a context. Null for a null function.
    static Ptr make_cleaner(tn_module* module, void (*function)(void*), void* context,
                            const tn_object& beside);

    void set_context(void* context) noexcept { context_ = context; }
    Group* group() const noexcept { return group_; }

    // Runs it or not, destroys its context and frees it.
    void finish(bool run) noexcept;

    // The same, but leaves it to the caller to leave the group.
    void finish_within_group(bool run) noexcept;

private:
    Task(const tn_task_desc& desc, Home home, Group* group) noexcept;
    ~Task() = default;

    static Ptr make(const tn_task_desc& desc, Owner& owner, Home home, Group* group);
    void call(const Entry& entry, bool run) noexcept;

    bool is_in_room_;
    void (*run_)(void*);
    void (*destroy_)(void*);
    PendingWork pending_;
    Group* group_;
    union {
        void* context_;
        char room_[TN_TASK_ROOM];
    };
};

} // namespace tenon::core
