// The context pointer that a user can store in a dispatch object, and the finaliser that is called
// with that pointer after the object has been freed.
#include "dispatch/queue.hpp"
#include "dispatch/task.hpp"
#include "dispatch/workers.hpp"

namespace tenon::core {
namespace {

// Holds a dispatch object's context pointer and finaliser. Each accessor takes that object as
// `owner`, only so that Clang can check that its lock is held.
class UserContext final : public DispatchAttachment {
public:
    static constexpr Key key = Key::UserContext;

    void*& pointer([[maybe_unused]] const Dispatchable& owner) TENON_REQUIRES(owner.lock) {
        return pointer_;
    }
    Task::Ptr& finaliser([[maybe_unused]] const Dispatchable& owner) TENON_REQUIRES(owner.lock) {
        return finaliser_;
    }

private:
    void after_disposal(Dispatchable* target, tn_priority priority) noexcept override {
        if (!finaliser_ || !pointer_) return;
        finaliser_->set_context(pointer_);
        push_to(static_cast<Queue*>(target), *finaliser_.release(), priority);
    }

    void* pointer_ = nullptr;
    Task::Ptr finaliser_;
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_dispatch_set_context(tn_object* object, void* context, tn_error** error) noexcept {
    return guard(error, [&] {
        auto& state = from<Dispatchable>(object);
        if (state.is_immortal()) return;
        auto& stored = state.attachment<UserContext>();
        const ObjectLock locked(state.lock);
        stored.pointer(state) = context;
    });
}

void* tn_dispatch_context(tn_object* object) noexcept {
    const auto* const state = try_from<Dispatchable>(object);
    if (!state) return nullptr;
    const ObjectLock locked(state->lock);
    auto* const stored = state->find_attachment<UserContext>();
    return stored ? stored->pointer(*state) : nullptr;
}

tn_status tn_dispatch_set_finaliser(tn_object* object, tn_module* module, void (*finaliser)(void*),
                                    tn_error** error) noexcept {
    return guard(error, [&] {
        auto& state = from<Dispatchable>(object);
        if (state.is_immortal()) return;
        workers::start();
        auto& stored = state.attachment<UserContext>();
        Task::Ptr task = Task::make_cleanup(module, finaliser, nullptr, state.header());
        const ObjectLock locked(state.lock);
        stored.finaliser(state).swap(task);
    });
}
