#include "function/home.hpp"

#include <tenon/runtime.h>

namespace tenon::core {

std::uint32_t HomeScope::run_number() const noexcept {
    static constinit std::atomic<std::uint32_t> runs = 0;
    while (number_ == 0) number_ = ++runs;
    return number_;
}

Home running_home() noexcept {
    if (const HomeScope* const scope = HomeScope::of_innermost_frame()) return scope->home;
    const tn_frame* const frame = innermost_frame();
    if (!frame || !frame->object) return {};
    Object& object = *static_cast<Object*>(frame->object);
    switch (Arena::of(frame->gate).kind) {
    case Arena::Kind::Instances:
        return Arena::of(frame->gate).can_be_home ? Home{&object, object.state} : Home();
    case Arena::Kind::Functions: return static_cast<const HomeBound*>(object.state)->home;
    default: return {};
    }
}

} // namespace tenon::core

using namespace tenon::core;

tn_object* tn_object_self() noexcept {
    const auto [object, state] = running_home();
    return object && object->state == state && object->is_live() ? object : nullptr;
}

tn_runtime* tn_runtime_current() noexcept {
    if (const Object* object = running_home().object) return Arena::of(*object).runtime;
    const tn_frame* const frame = innermost_frame();
    return frame ? Arena::of(frame->gate).runtime : nullptr;
}
