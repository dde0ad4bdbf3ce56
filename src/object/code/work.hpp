// What objects need to know of work that runs later, without knowing of queues.
#pragma once

#include <memory>

#include "object/values/function.hpp"

namespace tenon::core {

// The size of a task's state. Tasks are objects, so that they pin their owner as functions do.
inline constexpr std::size_t task_bytes = 96;

Layout& task_layout();

// Work that may point at an object's state. It keeps the object alive, and a reload that would move
// the object waits for it to end.
class PendingWork {
public:
    PendingWork() = default;

    // The home's object may be null.
    explicit PendingWork(Home home) noexcept : home_(home) {
        if (home_.object) begin();
    }
    // For calling a function, which may be null.
    static PendingWork of(const tn_object* function) noexcept;

    PendingWork(PendingWork&& other) noexcept : home_(std::exchange(other.home_, {})) {}
    PendingWork& operator=(PendingWork other) noexcept {
        std::swap(home_, other.home_);
        return *this;
    }
    ~PendingWork() {
        if (home_.object) end();
    }

    Object* object() const noexcept { return home_.object; }

    // Inside the object's gate: whether the state has gone, because its construction was undone.
    bool is_orphaned() const noexcept {
        return home_.object->state != home_.state || home_.object->phase == Object::Phase::Dead;
    }

private:
    void begin() const noexcept;
    void end() const noexcept;

    Home home_;
};

// The home of work that the running code submits. A destructor's has none: it must not point at the
// state, and may well outlive it.
TN_INLINE Home home_for_work() noexcept {
    if (!innermost_frame()) return {};
    const Home home = running_home();
    if (!home.object || home.object->phase == Object::Phase::Dead) return {};
    const Spare* const spare = this_thread->spare;
    return spare && spare->is_dying && spare->home.state == home.state ? Home() : home;
}

// A frame for code that is run on behalf of a caller who waits for it, and has that caller's home.
class Errand {
public:
    // `kept`, which may be null, outlives the frame even if the code releases it.
    TN_INLINE Errand(Home of, const tn_gate& gate, tn_object* kept)
        : home(of), entry(push_frame(&gate, kept)),
          outer_(std::exchange(this_thread->errand, this)) {}
    Errand(const Errand&) = delete;
    Errand& operator=(const Errand&) = delete;
    TN_INLINE ~Errand() { this_thread->errand = outer_; }

    const Home home;
    const Entry entry;

private:
    const Errand* outer_;
};

// Work of the library's own. It deals with its own errors.
class Job {
public:
    Job() = default;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() = default;

    virtual void run() noexcept = 0;
};

class Executor {
public:
    // Fails unless it is a queue.
    virtual void check_queue(tn_object* queue) const = 0;

    // A null queue means the default one.
    virtual void post(tn_object* queue, std::unique_ptr<Job> job) const = 0;

protected:
    ~Executor() = default;
};

} // namespace tenon::core
