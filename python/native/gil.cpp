#include "gil.hpp"

#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>

namespace tenon::python {
namespace {

using namespace std::chrono_literals;

std::atomic<int> foreign_calls = 0;

thread_local bool is_exiting_thread = false;
thread_local bool may_call_during_exit = false;
std::terminate_handler earlier_handler = nullptr;

} // namespace

std::atomic<bool> is_exiting = false;
__attribute__((tls_model("initial-exec"))) constinit thread_local Raised** raised_in_call = nullptr;

// Either begin_exit() sees this call in `foreign_calls`, or this call sees `is_exiting`.
WithGil::WithGil() noexcept {
    ++foreign_calls;
    has_entered_ = !is_exiting || may_call_during_exit;
    is_python_thread_ = has_entered_ && PyGILState_GetThisThreadState();
    if (!has_entered_ || is_python_thread_) --foreign_calls;
    if (!has_entered_) return;
    caller_ = std::exchange(raised_in_call, nullptr);
    state_ = PyGILState_Ensure();
    PyErr_Fetch(&type_, &exception_, &traceback_);
}

WithGil::~WithGil() {
    if (!has_entered_) return;
    stop_if_abandoned();
    PyErr_Restore(type_, exception_, traceback_);
    PyGILState_Release(state_);
    raised_in_call = caller_;
    if (!is_python_thread_) --foreign_calls;
}

int count_foreign_calls() noexcept { return foreign_calls; }

void forget_other_threads() noexcept { foreign_calls = 0; }

void begin_exit() {
    if (is_exiting) return;
    is_exiting_thread = may_call_during_exit = true;
    // The unwinding of an abandoned thread ends in std::terminate at the first noexcept function.
    earlier_handler = std::set_terminate([] {
        sleep_if_abandoned();
        earlier_handler ? earlier_handler() : std::abort();
    });
    is_exiting = true;
    const WithoutGil unlocked;
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    while (foreign_calls > 0 && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
}

void finish_exit() noexcept { may_call_during_exit = false; }

void sleep_if_abandoned() noexcept {
    while (!is_exiting_thread && !Py_IsInitialized()) std::this_thread::sleep_for(1h);
}

} // namespace tenon::python
