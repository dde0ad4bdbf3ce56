// The tree of objects: children, links and paths. Any thread that holds a reference may call these
// functions. Every object that they give is a new reference.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

// Gets the object at the path "/". The runtime releases its own reference when it closes.
TN_API tn_status tn_runtime_root(tn_runtime* runtime, tn_object** root,
                                 tn_error** error) TN_NOEXCEPT;

// Makes `child` a child of `parent`, which retains it until tn_object_unparent or the parent's
// destruction. `name` may not contain a slash; a name that ends in "[*]" gets the lowest free
// index. Unless `chosen` is null, it receives the final name as an owned string. Returns
// TN_ALREADY_EXISTS if the name is taken. Also fails if the child already has a parent, if a cycle
// would result, or if the objects belong to different runtimes.
TN_API tn_status tn_object_add_child(tn_object* parent, const char* name, tn_object* child,
                                     tn_value* chosen, tn_error** error) TN_NOEXCEPT;

// Runs the child's TN_MEMBER_UNPARENT hooks, and then drops the parent's reference. Does nothing to
// an object without a parent.
TN_API void tn_object_unparent(tn_object* child) TN_NOEXCEPT;

// Returns a new reference to the object's parent, or null if it has no parent.
TN_API tn_object* tn_object_parent(tn_object* object) TN_NOEXCEPT;

typedef struct tn_link_desc {
    size_t size; // sizeof(tn_link_desc)
    // The link's name, without slashes. A trailing "[*]" gets the lowest free index.
    const char* name;
    const char* target; // The type or interface that a target must have; null for any.
    // A weak link does not retain its target, and is unset when the target is destroyed.
    bool weak;
    // Null, or a function void(ref) that raises an error to reject a new target. It is retained.
    tn_object* check;
} tn_link_desc;

// Adds a link, which is a named reference to another object, to this object alone. The link starts
// unset. Unless `chosen` is null, it receives the link's final name as an owned string.
TN_API tn_status tn_object_add_link(tn_object* object, const tn_link_desc* desc, tn_value* chosen,
                                    tn_error** error) TN_NOEXCEPT;

// Gets the object's path from the root through children, never links, as an owned string. The path
// is empty if the object is not under the root.
TN_API tn_status tn_object_path(tn_object* object, tn_value* path, tn_error** error) TN_NOEXCEPT;

// Finds the object at `path`, following children, links and "..". A path with a leading slash
// starts at the root, and any other at `start`. With TN_NOT_FOUND, the message names the step that
// failed.
TN_API tn_status tn_object_resolve(tn_object* start, const char* path, tn_object** object,
                                   tn_error** error) TN_NOEXCEPT;

// Finds the one object that matches `path`. A path without a leading slash may start at any object
// under the root, and the empty path matches every object. Unless `type` is null, only objects of
// that type or interface match. Returns TN_AMBIGUOUS if several objects match, TN_NOT_FOUND if none
// does, and TN_WRONG_TYPE if an absolute path leads to an object of another type.
TN_API tn_status tn_runtime_resolve(tn_runtime* runtime, const char* path, const char* type,
                                    tn_object** object, tn_error** error) TN_NOEXCEPT;

TN_END_C
