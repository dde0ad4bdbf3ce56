// A task: a function and its context, to be run once.
#pragma once

#include <memory>

#include <tenon/queue.h>

#include "dispatch/group.hpp"
#include "dispatch/pool/work_list.hpp"
#include "function/pending_work.hpp"

namespace tenon::core {

// Work that the library itself puts on a queue. It must deal with its own errors.
class Job {
public:
    Job() = default;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() = default;

    virtual void run() noexcept = 0;

    // Returns the object that a reload must not move before the job has run, or null.
    virtual const Object* home() const noexcept { return nullptr; }
};

// A task is allocated as an object of the plugin or host that contains its code. That keeps the
// code mapped while the task exists, and needs no atomic operation.
class Task : public Work {
public:
    struct Discard {
        void operator()(Task* task) const noexcept { task->finish(false); }
    };
    using Ptr = std::unique_ptr<Task, Discard>;

    // Creates a task that owns `desc->context`, so call this when nothing else can fail. `beside`
    // is any dispatch object. If `desc` names no module, the task gets the same owner as `beside`.
    static Ptr make(const tn_task_desc* desc, const tn_object& beside);
    static Ptr make(std::unique_ptr<Job> job);

    // Creates a task that calls `function` to clean up `context`. Returns null if `function` is
    // null.
    static Ptr make_cleanup(tn_module* module, void (*function)(void*), void* context,
                            const tn_object& beside);

    void set_context(void* context) noexcept { context_ = context; }
    Group* group() const noexcept { return group_; }

    // Returns the object that a reload must not move before the task has run, or null. If a plugin
    // submitted the task from a thread that Tenon did not start, that object is unknown, and this
    // returns the task's own object header.
    const Object* home() const noexcept;

    // Makes the task no longer count as part of a long chain of tasks that each submit the next. A
    // reload may stop an object without waiting for such a chain, but always waits for other tasks.
    void break_chain() noexcept;

    // Calls the function if `run` is true. Then destroys the context, frees the task and leaves the
    // task's group.
    void finish(bool run) noexcept;

    // Does what finish() does, except that the caller must leave the group afterwards.
    void finish_without_leaving_group(bool run) noexcept;

private:
    Task(const tn_task_desc& desc, Home home, Group* group) noexcept;
    ~Task() = default;

    static Ptr make(const tn_task_desc& desc, Owner& owner, Home home, Group* group);
    bool is_stray() const noexcept { return depth_ >= WorkScope::stray_depth; }
    void continue_chain() noexcept;
    void run_and_free(bool run) noexcept;
    void call(const Entry& entry, bool run) noexcept;

    bool is_in_room_; // True if the context has been moved into `room_`.
    // The number of tasks that led to this one, each submitting the next, up to
    // WorkScope::repeating_depth. WorkScope::stray_depth or more marks a stray task instead.
    std::uint8_t depth_ = 0;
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
