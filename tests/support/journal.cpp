#include <atomic>

#include "support/journal.hpp"

#include "plugins/journal.h"

namespace test {
namespace {

std::atomic<Journal*> open_journal = nullptr;

} // namespace

Journal::Journal() {
    open_journal = this;
    journal_listen(hear);
}

Journal::~Journal() { open_journal = nullptr; }

bool Journal::hear(const char* event) noexcept try {
    Journal* const self = open_journal;
    if (!self) return true;
    std::unique_lock lock(self->mutex_);
    const std::function<void()> action = self->actions_[event];
    lock.unlock();
    self->events_.post(event);
    if (action) action();
    return true;
} catch (const std::exception& error) {
    tn_raise(tn_error_new(TN_FAILED, error.what()));
    return false;
}

void Journal::on(const std::string& event, std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    actions_[event] = std::move(action);
}

void Journal::fail_on(const std::string& event, int after_passing) {
    on(event, [event, left = std::make_shared<int>(after_passing)] {
        if ((*left)-- == 0) throw std::runtime_error("no " + event);
    });
}

void Journal::forget_actions() {
    const std::lock_guard lock(mutex_);
    actions_.clear();
}

Journal::Events Journal::take() {
    Events taken;
    while (!events_.empty()) taken.push_back(events_.take());
    return taken;
}

void Journal::await(const std::string& event) {
    while (events_.take() != event) continue;
}

WithJournal::WithJournal() {
    runtime.set_error_handler(
        [this](tn_status, std::string_view text) { errors.post(std::string(text)); });
}

WithJournal::~WithJournal() { // NOLINT(*-exception-escape)
    journal.forget_actions();
    runtime = {};
    while (!errors.empty()) ADD_FAILURE() << errors.take();
}

} // namespace test
