#include "object/values/callable.hpp"

#include <array>
#include <deque>
#include <mutex>

#include "base/counted.hpp"
#include "base/limits.hpp"
#include "object/values/ffi_call.hpp"

namespace tenon::core {
namespace {

// Shapes are immortal, and so are these.
const FfiCall& with_state_first(const Shape& call) {
    struct Calls {
        std::mutex mutex;
        std::deque<FfiCall> all;
        GrowArray<const FfiCall> by_shape;
    };
    Calls& calls = immortal<Calls>();
    if (const FfiCall* known = calls.by_shape.get(call.id)) return *known;

    std::vector<const Shape*> parts = call.parts;
    parts.insert(parts.begin() + 1, &Shape::parse("u64"));
    const std::lock_guard lock(calls.mutex);
    if (!calls.by_shape.get(call.id))
        calls.by_shape.set(call.id, &calls.all.emplace_back(std::move(parts)));
    return *calls.by_shape.get(call.id);
}

} // namespace

tn_value Callable::call_through_ffi(void* state, const tn_value* arguments) const {
    std::array<tn_value, limits::arguments + 1> all{tn_value_view(TN_KIND_UINT, state, 0)};
    std::copy_n(arguments, shape_->arity, all.begin() + 1);
    return with_state_first(*shape_)(call_, all.data());
}

} // namespace tenon::core
