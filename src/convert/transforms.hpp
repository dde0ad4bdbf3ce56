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

    // Registers `function` as the conversion with the signature `call`, which is `To(From)`,
    // replacing any earlier conversion. If `function` is none, the conversion is removed.
    void set(const Shape& call, OwnedValue function);

    // Returns the registered conversion functions that produce a value of the type `result`.
    std::vector<OwnedValue> giving(const Shape& result);

    void close() noexcept;

private:
    using ByShape = std::map<tn_shape, OwnedValue>;

    Mutex mutex_;
    ByShape functions_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
