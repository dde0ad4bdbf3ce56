// The service of a runtime that creates dispatch objects, such as queues and semaphores, and owns
// the runtime's global and main queues.
#pragma once

#include <array>

#include "base/mutex.hpp"
#include "dispatch/queue.hpp"
#include "lifetime/runtime.hpp"
#include "type/allocation.hpp"
#include "type/build.hpp"

namespace tenon::core {

class Dispatcher final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Dispatcher;
    using Service::Service;

    // Returns the runtime's dispatcher. Fails if `runtime` is null.
    static Dispatcher& of(const tn_runtime* runtime) { return service_of<Dispatcher>(runtime); }

    // Finds the built-in classes by name. Their definitions must have been registered.
    void open();

    // Releases the global and main queues. Release the runtime's root object first, because the
    // objects in its tree may still ask for those queues.
    void close() noexcept;

    // These functions create the queue on first use, and fail once the runtime is closed.
    ExternalRef<Queue> global_queue(tn_priority priority);
    ExternalRef<Queue> main_queue();

    // Returns the main queue without creating it. Returns null if there is none, or if this is a
    // forked child that has lost the library's threads.
    ExternalRef<Queue> existing_main_queue() noexcept;

    // Creates a dispatch object whose state is a T. Fails once the runtime is closed.
    template <class T, class... Args> ExternalRef<T> make(Args&&... args) {
        const Entry open(enter_while_open());
        return make_unchecked<T>(std::forward<Args>(args)...);
    }

    // Creates a dispatch object in the runtime of `other`. This works even if that runtime is
    // closed, because `other` keeps the built-in classes alive.
    template <class T, class... Args>
    static ExternalRef<T> make_beside(const Dispatchable& other, Args&&... args) {
        return of(Class::of(other.header()).runtime).make_unchecked<T>(std::forward<Args>(args)...);
    }

private:
    // The names of the built-in types, in the order of the enumeration BuiltIn.
    static constexpr std::array type_names = {TN_TYPE_QUEUE, TN_TYPE_SOURCE, TN_TYPE_SEMAPHORE,
                                              TN_TYPE_GROUP, TN_TYPE_FUTURE};

    template <class T, class... Args> ExternalRef<T> make_unchecked(Args&&... args) {
        static_assert(std::is_nothrow_constructible_v<T, Args...>);
        Class& of = *classes_[static_cast<std::size_t>(T::built_in)];
        const Entry entry(enter(of, nullptr));
        build(of);
        Object& header = allocate_object(of);
        T* const state = new (header.state) T(std::forward<Args>(args)...);
        header.set_phase(Object::Phase::Live);
        return ExternalRef<T>::adopt(state);
    }

    tn_frame* enter_while_open() const;
    template <class Make> ExternalRef<Queue> shared_queue(std::size_t index, Make make);

    // Only open() writes these two fields, before other threads can see the runtime.
    const tn_type* queue_type_ = nullptr;
    std::array<Class*, type_names.size()> classes_{};

    static constexpr std::size_t main_queue_index = 3;

    Mutex mutex_;
    // Holds the global queues, lowest priority first, and then the main queue.
    std::array<Queue*, main_queue_index + 1> shared_queues_ TENON_GUARDED_BY(mutex_) = {};
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

// Converts a priority from the C API, and fails if it is out of range.
tn_priority checked_priority(std::int32_t priority);

} // namespace tenon::core
