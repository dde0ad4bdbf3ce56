// Gives up and takes the GIL, and keeps other threads out of an interpreter that is exiting.
//
// One rule prevents deadlocks: no thread holds the GIL while it calls a function of Tenon that may
// wait or run users' code. Releasing a reference is such a call.
#pragma once

#include <Python.h>

#include <atomic>

namespace tenon::python {

// Gives up the GIL for its lifetime.
class WithoutGil {
public:
    WithoutGil() noexcept : state_(PyEval_SaveThread()) {}
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() { PyEval_RestoreThread(state_); }

private:
    PyThreadState* const state_;
};

// Holds what the callbacks within one call of Tenon have raised; see errors.hpp.
struct Raised;

// While this thread is in a call from Python to Tenon, this points to that call's record, which is
// made on demand. It is null while Python code runs.
extern __attribute__((tls_model("initial-exec"))) constinit thread_local Raised** raised_in_call;

// Takes the GIL for a call from Tenon, on any thread, and sets the thread's current exception
// aside. It is false, and has taken nothing, if the interpreter has begun to exit.
class WithGil {
public:
    WithGil() noexcept;
    WithGil(const WithGil&) = delete;
    WithGil& operator=(const WithGil&) = delete;
    ~WithGil();

    explicit operator bool() const noexcept { return has_entered_; }

    // Returns the record of the call from Python that this callback runs within, or null.
    Raised** caller() const noexcept { return caller_; }

private:
    bool has_entered_ = false;
    bool is_python_thread_ = false;
    Raised** caller_ = nullptr;
    PyGILState_STATE state_{};
    PyObject* type_ = nullptr;
    PyObject* exception_ = nullptr;
    PyObject* traceback_ = nullptr;
};

// Counts the calls from Tenon that are running on threads which Python did not start.
int count_foreign_calls() noexcept;

// Forgets the callbacks of the other threads, which a forked child does not have.
void forget_other_threads() noexcept;

// Refuses calls from Tenon on all other threads from now on, and waits two seconds at most for
// those that are running on threads which Python did not start.
void begin_exit();

// Refuses calls from Tenon on this thread too.
void finish_exit() noexcept;

// This is set by begin_exit().
extern std::atomic<bool> is_exiting;

// Once the interpreter is being finalised, it *abandons* every other thread that asks for the GIL.
// Before Python 3.14 it does so by unwinding that thread's stack. Both of these functions never
// return on such a thread. A destructor calls the second before it touches Python objects.
void sleep_if_abandoned() noexcept;
inline void stop_if_abandoned() noexcept {
    if (is_exiting.load(std::memory_order_relaxed)) [[unlikely]]
        sleep_if_abandoned();
}

} // namespace tenon::python
