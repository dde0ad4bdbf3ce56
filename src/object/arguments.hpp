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

// Returns the arguments to remember for an object whose `state` has just been constructed with
// `arguments`. They are those that no property has, and that the constructor has not stored
// unchanged in a member of their name, together with any that only earlier versions took.
NamedValues arguments_to_remember(Object& object, const Layout& layout, void* state,
                                  const NamedValues& arguments);

// Exchanges `arguments` with the object's remembered ones. Unless they are empty, they must come
// from arguments_to_remember(), which makes room for them.
void swap_remembered_arguments(const Object& object, NamedValues& arguments) noexcept;

// Returns the value that a constructor's parameter called `name` should get for the object now:
// that of its property of that name, or the one that was remembered, or else that of its member.
// Call this within a call on the object.
std::optional<OwnedValue> current_argument(Object& object, const Layout& layout, tn_quark name);

// Releases the remembered arguments of an object that is being destroyed.
void forget_arguments(const Object& object) noexcept;

// Returns the arguments with which a reload constructs a state of the layout `next`. `old` gives
// the old state's value for a name, if it has one.
NamedValues arguments_for_new_state(const Layout& next,
                                    const std::function<std::optional<OwnedValue>(tn_quark)>& old);

} // namespace tenon::core
