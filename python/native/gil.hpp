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

// Takes the GIL for a call from Tenon, on any thread, and sets the thread's current exception
// aside. It is false, and has taken nothing, if the interpreter has begun to exit.
class WithGil {
public:
    WithGil() noexcept;
    WithGil(const WithGil&) = delete;
    WithGil& operator=(const WithGil&) = delete;
    ~WithGil();

    explicit operator bool() const noexcept { return has_entered_; }

    // Returns true if Python code on this thread is waiting for the call from Tenon to return.
    bool has_python_caller() const noexcept { return has_python_caller_; }

private:
    bool has_entered_ = false;
    bool has_python_caller_ = false;
    PyGILState_STATE state_{};
    PyObject* type_ = nullptr;
    PyObject* exception_ = nullptr;
    PyObject* traceback_ = nullptr;
};

// Refuses calls from Tenon on all other threads from now on, and waits two seconds at most for
// those that are running on threads which Python did not start.
void begin_exit();

// Refuses calls from Tenon on this thread too.
void finish_exit() noexcept;

extern std::atomic<bool> is_exiting;
void sleep_if_abandoned() noexcept;

// Before Python 3.14, a thread that wants the GIL of a finalised interpreter is ended by unwinding
// its stack. A destructor that would then touch Python objects calls this, which never returns on
// such a thread.
inline void stop_if_abandoned() noexcept {
    if (is_exiting.load(std::memory_order_relaxed)) [[unlikely]]
        sleep_if_abandoned();
}

} // namespace tenon::python
