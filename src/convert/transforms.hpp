// Transforms are conversions that users register with a runtime, as functions of one argument.
#pragma once

#include <map>
#include <vector>

#include "lifetime/runtime.hpp"
#include "value/value.hpp"

namespace tenon::core {

class Transforms final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Transforms;
    using Service::Service;

    // Replaces the transform that has the shape `call`. If `function` is none, it removes it.
    void set(const Shape& call, OwnedValue function);

    // Returns the functions whose result has that shape.
    std::vector<OwnedValue> giving(const Shape& result);

    void close() noexcept;

private:
    using ByShape = std::map<tn_shape, OwnedValue>;

    Mutex mutex_;
    ByShape functions_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
