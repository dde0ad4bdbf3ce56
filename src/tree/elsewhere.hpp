// Asks another process about a part of the tree that this process does not have. That is the case
// for a proxy, and for any object in the child process of an isolated plugin.
#pragma once

#include "function/proxy.hpp"

namespace tenon::core {

// Returns true if another process may know more about the object's place in the tree.
bool may_ask_elsewhere(const tn_object& object) noexcept;

// Each of these needs may_ask_elsewhere() to be true. The first two give an empty string or none if
// the other process has died.
std::string path_elsewhere(tn_object& object);
OwnedValue parent_elsewhere(tn_object& object);
OwnedValue resolve_elsewhere(tn_object& object, std::string_view path);

// Fails unless `answer`, which has come from another process, is an object.
OwnedValue checked_object(OwnedValue answer);

// While this exists, the calling thread answers a child process's question about `object`, and so
// does not ask the child the same question in turn.
class AnsweringFor {
public:
    explicit AnsweringFor(const tn_object* object) noexcept;
    AnsweringFor(const AnsweringFor&) = delete;
    AnsweringFor& operator=(const AnsweringFor&) = delete;
    ~AnsweringFor();

private:
    const tn_object* const outer_;
};

} // namespace tenon::core
