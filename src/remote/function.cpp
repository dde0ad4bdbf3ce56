#include "remote/function.hpp"

#include <tenon/function.hpp>

namespace tenon::remote {

Value make_action(std::function<void()> body) {
    using Body = std::function<void()>;
    auto context = std::make_unique<Body>(std::move(body));
    void (*const call)(void*) = [](void* held) { (*static_cast<Body*>(held))(); };
    const tn_function_desc desc{sizeof desc,
                                detail::shape_of<void()>(),
                                TN_FUNCTION_DETACHED,
                                reinterpret_cast<tn_fn>(call),
                                nullptr,
                                context.get(),
                                [](void* held) { delete static_cast<Body*>(held); }};
    tn_object* made = nullptr;
    checked(tn_function_new, &tn_this_module, &desc, &made);
    std::ignore = context.release();
    return owning(TN_KIND_FUNCTION, made);
}

} // namespace tenon::remote
