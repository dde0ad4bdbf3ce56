// Finds the values for the parameters of an object's constructors.
#pragma once

#include <functional>

#include "object/state.hpp"
#include "value/matching.hpp"

namespace tenon::core {

// Returns the parameters of all the constructors that build an object of the layout.
std::vector<const Parameter*> parameters_of(const Layout& layout);

// Returns a converted value for each parameter. `find` returns the value that is offered for a
// name, or nothing. Fails, naming the parameter, if one has no value and no default, and is not
// optional.
NamedValues collect_arguments(const Layout& layout, Rules rules,
                              const std::function<std::optional<OwnedValue>(tn_quark)>& find);

// Records those of the arguments whose values an object of this layout does not keep where Tenon
// can read them.
void remember_arguments(Object& object, const Layout& layout, const NamedValues& arguments);

// Returns the value that a constructor's parameter called `name` should get for the object now:
// that of its property or its member of that name, or else the one that was remembered. Call this
// within a call on the object.
std::optional<OwnedValue> current_argument(Object& object, const Layout& layout, tn_quark name);

// Releases the remembered arguments of an object that is being destroyed.
void forget_arguments(const Object& object) noexcept;

} // namespace tenon::core
