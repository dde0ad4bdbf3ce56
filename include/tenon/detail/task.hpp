// Adapts C++ callables to the C API's asynchronous tasks and blocking calls.
#pragma once

#include <exception>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <tenon/error.hpp>
#include <tenon/queue.h>

namespace tenon::detail {

// The functions of a tn_task_desc for a callable of type F. A small callable is moved into the
// task's own storage, and any other to the heap.
template <class F> struct TN_HIDDEN TaskOf {
    static_assert(std::is_invocable_v<F&>, "tenon: a task is called without arguments");

    static constexpr bool fits_in_task =
        sizeof(F) <= TN_TASK_ROOM && alignof(F) <= 8 && std::is_nothrow_move_constructible_v<F>;

    static void run(void* context) noexcept {
        try {
            static_cast<void>((*static_cast<F*>(context))());
        } catch (...) {
            raise_current_exception();
        }
    }
    static void move(void* room, void* context) noexcept {
        ::new (room) F(std::move(*static_cast<F*>(context)));
    }
    static void destroy(void* context) noexcept {
        if constexpr (fits_in_task)
            static_cast<F*>(context)->~F();
        else
            delete static_cast<F*>(context);
    }

    // Builds a tn_task_desc for `task`, and submits it by calling
    // `function(args..., &desc, &error)`. Throws if that fails. `group` is null, or a group that
    // counts the task.
    template <class Function, class... Args>
    TN_INLINE static void submit(F& task, std::uint32_t flags, tn_object* group, Function function,
                                 Args... args) {
        if constexpr (std::is_pointer_v<F>)
            if (!task) throw Error(TN_INVALID_ARGUMENT, "the task is null");
        constexpr std::uint32_t detached =
            std::is_empty_v<F> || std::is_pointer_v<F> ? TN_TASK_DETACHED : 0;
        tn_task_desc desc{sizeof desc, &tn_this_module, flags | detached, run,
                          destroy,     nullptr,         nullptr,          group};
        if constexpr (fits_in_task) {
            desc.context = static_cast<void*>(std::addressof(task));
            desc.move = move;
            if (std::is_trivially_destructible_v<F>) desc.destroy = nullptr;
        } else {
            desc.context = new F(std::move(task));
        }
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_LIKELY(function(args..., &desc, &error) == TN_OK)) return;
        if constexpr (!fits_in_task) destroy(desc.context);
        throw_error(error);
    }
};

// Adapts a callable for a C function that runs it and waits, such as tn_queue_sync. The callable
// and the waiting caller are in the same binary, so the callable's result may have any type, and
// the first exception that the callable throws is rethrown to the caller unchanged.
template <class F, class... A> class TN_HIDDEN BlockingCall {
public:
    explicit BlockingCall(F& code) noexcept : code_(code) {}

    // Runs the callable by calling `function(args..., callback, context, &error)`, and throws if
    // that fails.
    template <class Function, class... Args>
    TN_INLINE void pass_to(Function function, Args... args) {
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_UNLIKELY(function(args..., run, this, &error) != TN_OK)) rethrow(error);
    }

private:
    static void run(void* context, A... arguments) noexcept {
        BlockingCall& self = *static_cast<BlockingCall*>(context);
        try {
            static_cast<void>(self.code_(arguments...));
        } catch (...) {
            if (!__atomic_exchange_n(&self.has_thrown_, true, __ATOMIC_ACQ_REL))
                self.thrown_ = std::current_exception();
            raise_current_exception();
        }
    }

    [[noreturn]] TN_COLD TN_SLOW void rethrow(tn_error* error) const {
        if (!thrown_) throw_error(error);
        tn_error_release(error);
        std::rethrow_exception(*thrown_);
    }

    F& code_;
    bool has_thrown_ = false; // This is no std::atomic, whose header takes long to compile.
    std::optional<std::exception_ptr> thrown_;
};

template <class F>
TN_HIDDEN TN_INLINE auto run_sync(tn_object* queue, std::uint32_t flags, F& code) {
    using Result = std::remove_cvref_t<std::invoke_result_t<F&>>;
    if constexpr (std::is_void_v<Result>) {
        BlockingCall<F>(code).pass_to(tn_queue_sync, queue, flags);
    } else {
        std::optional<Result> result;
        auto keep = [&] { result.emplace(code()); };
        run_sync(queue, flags, keep);
        return Result(*std::move(result)); // NOLINT(*-optional-access)
    }
}

} // namespace tenon::detail
