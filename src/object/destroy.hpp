// Destroying an instance of a type, when its last reference goes or its construction fails.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Destroys an object whose last reference has gone. Every Class has this function as its deleter.
void delete_instance(Object& object) noexcept;

// The deleter of classes of proxies. A proxy that is being watched lasts for as long as the object
// that it stands for, without keeping that object alive.
void delete_proxy(Object& object) noexcept;

// Frees an object whose constructor has failed, and gives up the creator's reference. Call it
// inside the object's gate.
void discard_unbuilt(Object& object) noexcept;

} // namespace tenon::core
