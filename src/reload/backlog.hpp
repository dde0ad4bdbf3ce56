// The queued emissions that a reload's new code could not take, since their message has changed.
// Only the new classes show which those are. So the reload first fails, and then begins again, this
// time waiting for the old code to take them, as it waits for other queued work.
#pragma once

#include "signal/connection.hpp"
#include "type/class.hpp"

namespace tenon::core {

class Backlog {
public:
    // Adds the kinds of emission for the object that its new layout, `next`, could not take.
    void add(const Object& object, const Layout& next);
    bool is_empty() const noexcept { return kinds_.empty(); }

    // Counts the emissions of those kinds that are still queued, and those that have been
    // delivered. Any thread may call this.
    ConnectedMethods::Count count() const noexcept;

    // Fails, and names a method for which emissions are queued.
    [[noreturn]] void refuse() const;

    // Calls refuse() if emissions are left, and either the time is up or their queues have stood
    // still for a second.
    void check_progress(bool is_time_up);

private:
    struct Kind {
        ConnectedMethods::Count count() const noexcept {
            return methods->count(ConnectedMethods::Use::Delivery, emission);
        }

        SharedPtr<ConnectedMethods> methods;
        NameAndShape emission;
        tn_quark type;
    };
    std::vector<Kind> kinds_;
    std::size_t delivered_ = 0;
    Clock::time_point moved_at_ = never;
};

} // namespace tenon::core
