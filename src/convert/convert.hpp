// Checking a dynamic value against a shape, and converting it to that shape.
#pragma once

#include <tenon/type.h>

#include "value/converter.hpp"

namespace tenon::core {

// The slow path of conforms(). Returns whether `value` has the type `shape`, given that it has
// already failed `shape.quick_check`.
bool conforms_in_full(tn_value value, const Shape& shape);

// Returns whether code that expects `shape` can take the value as it is.
inline bool conforms(tn_value value, const Shape& shape) {
    return tn_sieve_passes(&shape.quick_check, &value) || conforms_in_full(value, shape);
}

// A converter that also checks the types of objects, boxes and functions. Unless `runtime` is null,
// it first tries the conversions that users have registered with that runtime.
class CheckingConverter : public Converter {
public:
    explicit CheckingConverter(Rules rules, tn_runtime* runtime = nullptr) noexcept
        : Converter(rules), runtime_(runtime) {}

protected:
    bool accepts(tn_value handle, const Shape& shape) const override;
    bool transform(tn_value value, const Shape& shape, OwnedValue& result) const override;

private:
    tn_runtime* const runtime_;
};

// Converts `value` to an owned value of the type `shape`, or fails with the reason why it cannot.
// Unless `runtime` is null, the conversions that users have registered with that runtime are tried
// before Tenon's own.
OwnedValue convert(tn_value value, const Shape& shape, tn_runtime* runtime = nullptr);

// Converts the result that another process has sent for `call`, by the rules of typed calls: the
// other process may have a version of a struct with further optional fields.
OwnedValue result_from_elsewhere(tn_value result, const Shape& call);

} // namespace tenon::core
