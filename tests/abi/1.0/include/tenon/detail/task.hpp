// Callables, as the C API takes tasks and synchronous code.
#pragma once

#include <atomic>
#include <exception>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <tenon/error.hpp>
#include <tenon/queue.h>

namespace tenon::detail {

template <class F> struct TN_HIDDEN TaskOf {
    static_assert(std::is_invocable_v<F&>, "tenon: a task is called without arguments");

    static constexpr bool fits =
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
        if constexpr (fits)
            static_cast<F*>(context)->~F();
        else
            delete static_cast<F*>(context);
    }

    // `function` is a C function whose last parameters are the task and the error.
    template <class Function, class... Args>
    TN_INLINE static void submit(F& task, std::uint32_t flags, tn_object* group, Function function,
                                 Args... args) {
        if constexpr (std::is_pointer_v<F>)
            if (!task) throw Error(TN_INVALID_ARGUMENT, "the task is null");
        constexpr std::uint32_t detached =
            std::is_empty_v<F> || std::is_pointer_v<F> ? TN_TASK_DETACHED : 0;
        tn_task_desc desc{sizeof desc, &tn_this_module, flags | detached, run,
                          destroy,     nullptr,         nullptr,          group};
        if constexpr (fits) {
            desc.context = static_cast<void*>(std::addressof(task));
            desc.move = move;
            if (std::is_trivially_destructible_v<F>) desc.destroy = nullptr;
        } else {
            desc.context = new F(std::move(task));
        }
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_LIKELY(function(args..., &desc, &error) == TN_OK)) return;
        if constexpr (!fits) destroy(desc.context);
        throw_error(error);
    }
};

// Code that the caller waits for. It comes back to the binary that it left, so its result can be of
// any type, and the caller gets the first exception that it throws as it was thrown.
template <class F, class... A> class TN_HIDDEN Awaited {
public:
    explicit Awaited(F& code) noexcept : code_(code) {}

    // `function` is a C function whose last parameters are the code, its context and the error.
    template <class Function, class... Args>
    TN_INLINE void pass_to(Function function, Args... args) {
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_UNLIKELY(function(args..., run, this, &error) != TN_OK)) rethrow(error);
    }

private:
    static void run(void* context, A... arguments) noexcept {
        Awaited& self = *static_cast<Awaited*>(context);
        try {
            static_cast<void>(self.code_(arguments...));
        } catch (...) {
            if (!self.has_thrown_.exchange(true)) self.thrown_ = std::current_exception();
            raise_current_exception();
        }
    }

    [[noreturn]] TN_COLD TN_SLOW void rethrow(tn_error* error) const {
        if (!thrown_) throw_error(error);
        tn_error_release(error);
        std::rethrow_exception(*thrown_);
    }

    F& code_;
    std::atomic<bool> has_thrown_ = false;
    std::optional<std::exception_ptr> thrown_;
};

template <class F>
TN_HIDDEN TN_INLINE auto run_sync(tn_object* queue, std::uint32_t flags, F& code) {
    using Result = std::remove_cvref_t<std::invoke_result_t<F&>>;
    if constexpr (std::is_void_v<Result>) {
        Awaited<F>(code).pass_to(tn_queue_sync, queue, flags);
    } else {
        std::optional<Result> result;
        auto keep = [&] { result.emplace(code()); };
        run_sync(queue, flags, keep);
        return Result(*std::move(result)); // NOLINT(*-optional-access)
    }
}

} // namespace tenon::detail
