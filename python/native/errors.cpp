#include "errors.hpp"

#include <list>

namespace tenon::python {

// The error of a call lacks the callback's exception if it has been through another process, or if
// C++ code has replaced it. So the call also remembers the last such exception itself.
struct Raised {
    Ref exception;
    std::string message;
    // The call raises the exception whatever C++ has made of it. That goes for KeyboardInterrupt
    // and its like, and for anything that a signal handler raises.
    bool is_final = false;
};

namespace {

// The data of an error that a Python exception has caused.
struct Carrier {
    Ref exception; // It is empty once it has been raised again.
    std::string message;
    bool is_final;
    std::list<Carrier>::iterator position{};
    Carrier* next_dropped = nullptr;
};

std::list<Carrier>& carriers() {
    static auto* const all = new std::list<Carrier>;
    return *all;
}

// An error may be destroyed without the GIL, so its carrier waits in this stack.
std::atomic<Carrier*> dropped_carriers = nullptr;

void drop_carrier(void* data) {
    auto* const carrier = static_cast<Carrier*>(data);
    carrier->next_dropped = dropped_carriers;
    while (!dropped_carriers.compare_exchange_weak(carrier->next_dropped, carrier)) {
    }
    has_exceptions_to_clear = true;
}

void clear_dropped_carriers() noexcept {
    has_exceptions_to_clear = false;
    std::list<Carrier> cleared; // Freeing an exception may run any code.
    for (Carrier* each = dropped_carriers.exchange(nullptr); each; each = each->next_dropped)
        cleared.splice(cleared.end(), carriers(), each->position);
}

Ref take_exception() noexcept {
    PyObject* type = nullptr;
    PyObject* exception = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback) PyException_SetTraceback(exception, traceback);
    Ref taken = Ref::share(exception);
    for (PyObject* each : {type, exception, traceback}) Py_XDECREF(each);
    return taken;
}

void set_exception(Ref exception) noexcept {
    PyObject* const type = Py_NewRef(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())));
    PyObject* const traceback = PyException_GetTraceback(exception.get());
    PyErr_Restore(type, exception.detach(), traceback);
}

Ref make_error(tn_status code, std::string_view message) {
    return call_hook("make_error", make_int(code), make_string(message));
}

Ref exception_for(const tn_error& error, const Raised& raised) {
    // The exception's traceback is about to gain frames that may hold the error, as a future does.
    // So the carrier lets go, or the two would keep each other for ever.
    auto* const carrier = static_cast<Carrier*>(tn_error_data(&error, drop_carrier));
    if (carrier && carrier->exception) return std::move(carrier->exception);
    const std::string_view message = tn_error_message(&error);
    if (raised.exception && message == raised.message) return raised.exception;
    Ref made = make_error(tn_error_code(&error), message);
    if (raised.exception && message.find(raised.message) != std::string_view::npos)
        PyException_SetCause(made.get(), Py_NewRef(raised.exception.get()));
    return made;
}

tn_error* carry_exception(const WithGil& call, bool is_final) noexcept {
    const Ref exception = take_exception();
    clear_dropped_carriers();
    try {
        const Items described(call_hook("describe_exception", exception).get());
        const auto code = static_cast<tn_status>(PyLong_AsLong(described[0]));
        const std::string message = text_of(described[1]);
        Raised** const caller = call.caller();
        const bool is_remembered = caller && !(*caller && (*caller)->is_final);
        if (is_remembered) delete std::exchange(*caller, new Raised{exception, message, is_final});
        Carrier& added = carriers().emplace_front(Carrier{exception, message, is_final && caller});
        added.position = carriers().begin();
        return tn_error_new_with_data(code, message.c_str(), &added, drop_carrier);
    } catch (const PythonError&) {
        PyErr_Clear();
    } catch (const std::bad_alloc&) { // NOLINT(*-empty-catch): the error below serves for this too.
    }
    return tn_error_new(TN_FAILED, "a Python exception that cannot be described");
}

std::atomic<unsigned long> interruptible_thread = 0;

tn_error* run_signal_handlers() {
    if (PyThread_get_thread_ident() != interruptible_thread) return nullptr;
    if (!raised_in_call) return nullptr; // This is a release, which could not raise the exception.
    const WithGil call;
    return call && PyErr_CheckSignals() < 0 ? carry_exception(call, true) : nullptr;
}

} // namespace

std::atomic<bool> has_exceptions_to_clear = false;

void set_current_exception() noexcept {
    try {
        try {
            throw;
        } catch (const Failure& failure) {
            const Ref made = make_error(failure.code, failure.message);
            PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(made.get())), made.get());
        }
    } catch (const PythonError&) { // NOLINT(*-empty-catch): the exception is set already.
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& exception) {
        PyErr_SetString(PyExc_SystemError, exception.what());
    }
}

tn_error* error_from_exception(const WithGil& call) noexcept {
    return carry_exception(call, !PyErr_ExceptionMatches(PyExc_Exception));
}

Ref exception_reported_as(std::string_view message) {
    clear_dropped_carriers();
    for (const Carrier& each : carriers())
        if (each.exception && message.ends_with(each.message))
            return make_tuple(each.exception, make_bool(each.is_final));
    return make_tuple(none(), make_bool(false));
}

void finish_call(tn_error* error, Raised* raised) {
    std::unique_ptr<tn_error, void (*)(tn_error*)> owned(error, tn_error_release);
    const std::unique_ptr<Raised> last(raised);
    Ref exception;
    if (last && last->is_final)
        exception = last->exception;
    else if (error)
        exception = exception_for(*error, last ? *last : Raised());
    owned.reset();
    clear_dropped_carriers();
    if (!exception) return;
    set_exception(std::move(exception));
    throw PythonError();
}

void rethrow_as_failure() {
    const bool is_wrong_type = PyErr_ExceptionMatches(PyExc_TypeError);
    if (!is_wrong_type && !PyErr_ExceptionMatches(PyExc_ValueError) &&
        !PyErr_ExceptionMatches(PyExc_OverflowError))
        throw PythonError();
    throw Failure{is_wrong_type ? TN_WRONG_TYPE : TN_OUT_OF_RANGE, text_of(take_exception().get())};
}

void allow_interrupts(unsigned long main_thread) noexcept {
    interruptible_thread = main_thread;
    tn_interrupt_set_check(run_signal_handlers);
}

} // namespace tenon::python
