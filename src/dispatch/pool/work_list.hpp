// The items that queues and the thread pool hold, and an intrusive list of them.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace tenon::core {

struct Work {
    enum class Kind : std::uint8_t {
        Task,
        Waiter, // The item is a thread that is blocked until its turn, as in sync().
        Object  // The item is a queue or a source that has work to run.
    };

    explicit Work(Kind of_kind, bool as_barrier = false) noexcept
        : kind(of_kind), is_barrier(as_barrier) {}

    Work* next = nullptr;
    Kind kind;
    bool is_barrier;
    // Set when the manager thread has an event of a timer or another source for this item, and
    // never cleared. The item may be waiting in the pool by then. While many workers are blocked,
    // such items go ahead of ordinary tasks.
    std::atomic<bool> has_had_event = false;
};

// A first-in, first-out list, which does not own its items.
class WorkList {
public:
    bool empty() const noexcept { return !first_; }
    Work& front() const noexcept { return *first_; }

    void push(Work& work) noexcept {
        work.next = nullptr;
        (first_ ? last_->next : first_) = &work;
        last_ = &work;
    }
    Work& pop() noexcept { return *std::exchange(first_, first_->next); }

    void prepend(WorkList earlier) noexcept {
        if (earlier.empty()) return;
        if (empty()) last_ = earlier.last_;
        earlier.last_->next = std::exchange(first_, earlier.first_);
    }

    // Returns false if `work` is not in the list.
    bool remove(const Work& work) noexcept {
        Work* before = nullptr;
        for (Work* each = first_; each; before = std::exchange(each, each->next)) {
            if (each != &work) continue;
            (before ? before->next : first_) = each->next;
            if (last_ == each) last_ = before;
            return true;
        }
        return false;
    }

    // Returns the first item that `match` accepts, or null.
    template <class Match> Work* find(const Match& match) const noexcept {
        Work* each = first_;
        while (each && !match(*each)) each = each->next;
        return each;
    }

private:
    Work* first_ = nullptr;
    Work* last_ = nullptr; // This pointer is stale while the list is empty.
};

} // namespace tenon::core
