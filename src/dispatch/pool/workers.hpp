// The process's pool of threads.
#pragma once

#include <tenon/queue.h>

#include "dispatch/work_list.hpp"

namespace tenon::core::workers {

// Call it before there can be work to submit: submitting cannot fail.
void start();
void submit(Work& work, tn_priority priority) noexcept;

// How many run at once. The pool must have been started.
std::size_t width() noexcept;

// Whether work is waiting for a thread.
bool has_work() noexcept;

// True while the process exits: no further item may start.
bool is_halted() noexcept;

void refuse_after_fork();

// The thread is waiting for other work, for the length of a scope, and must not stand in its way.
class Blocked {
public:
    Blocked() noexcept;
    Blocked(const Blocked&) = delete;
    Blocked& operator=(const Blocked&) = delete;
    ~Blocked();
};

} // namespace tenon::core::workers
