// A runtime with queues.
#pragma once

#include <array>

#include "dispatch/dispatchable.hpp"
#include "dispatch/types.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {

class DispatchingRuntime : public tn_runtime {
public:
    void open();
    void close() noexcept override;

    void check_queue(tn_object* queue) const override;
    void post(tn_object* queue, std::unique_ptr<Job> job) const override;

    External<Queue> global_queue(tn_priority priority);
    External<Queue> main_queue();

    static DispatchingRuntime& of(tn_runtime* runtime) {
        return static_cast<DispatchingRuntime&>(require(runtime, "the runtime"));
    }

    // Fails once the runtime is closed.
    template <class T, class... Args> External<T> make(Args&&... args) {
        const Entry open(enter_while_open());
        return make_unchecked<T>(std::forward<Args>(args)...);
    }

    // In the runtime of another dispatch object, which keeps the classes even if that is closed.
    template <class T, class... Args>
    static External<T> make_beside(const Dispatchable& other, Args&&... args) {
        return of(Class::of(other.header()).runtime).make_unchecked<T>(std::forward<Args>(args)...);
    }

private:
    template <class T, class... Args> External<T> make_unchecked(Args&&... args) {
        static_assert(std::is_nothrow_constructible_v<T, Args...>);
        Class& of = *classes_[static_cast<std::size_t>(T::built_in)];
        const Entry entry(enter(of, nullptr));
        of.build();
        Object& header = of.allocate();
        T* const state = new (header.state) T(std::forward<Args>(args)...);
        header.set_phase(Object::Phase::Live);
        return External<T>::adopt(state);
    }

    tn_frame* enter_while_open() const;
    template <class Make> External<Queue> lasting_queue(std::size_t index, Make make);

    const tn_type* queue_type_ = nullptr;
    std::array<Class*, built_in_count> classes_{};

    std::mutex queues_mutex_;
    std::array<Queue*, 4> lasting_queues_{}; // The global ones by priority, then the main one.
    bool is_closed_ = false;
};

// The target of any object.
External<Queue> queue_of(Object& object);

tn_priority checked_priority(std::int32_t priority);

} // namespace tenon::core
