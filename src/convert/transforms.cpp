#include "convert/transforms.hpp"

#include "function/function.hpp"

namespace tenon::core {

void Transforms::set(const Shape& call, OwnedValue function) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    std::swap(functions_[call.id], function);
}

std::vector<OwnedValue> Transforms::giving(const Shape& result) {
    std::vector<OwnedValue> found;
    const Lock lock(mutex_);
    for (const auto& [call, function] : functions_)
        if (function.handle() && &Shape::from_id(call).part() == &result)
            found.push_back(OwnedValue::copy(function.get()));
    return found;
}

void Transforms::close() noexcept {
    // Releasing a function runs users' code, which must not run under the lock. `released` is
    // declared first so that it is destroyed after the unlock.
    ByShape released;
    const Lock lock(mutex_);
    is_closed_ = true;
    released.swap(functions_);
}

} // namespace tenon::core

tn_status tn_runtime_set_transform(tn_runtime* runtime, const char* signature, tn_object* function,
                                   tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        const Shape& call = Shape::parse_call(signature);
        if (call.parts.size() != 2 || call.part().form == Shape::Form::Void)
            fail(TN_INVALID_ARGUMENT, "a transform is To(From), not {}", call.name);
        service_of<Transforms>(runtime).set(call, share_function(function, call));
    });
}
