// The composition tree: children, links and paths. Any thread may call these while it holds a
// reference. An object that a function gives is a new reference.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

// The object at the path "/". The runtime releases it as it closes.
TN_API tn_status tn_runtime_root(tn_runtime* runtime, tn_object** root,
                                 tn_error** error) TN_NOEXCEPT;

// The parent holds one reference to the child, until tn_object_unparent or its own destruction.
// Refuses a second parent and a cycle. A name holds no slash, and one that ends in "[*]" takes the
// lowest free index; `chosen`, unless null, gets the name as an owned string. TN_ALREADY_EXISTS if
// the name is taken. Both must be of one runtime.
TN_API tn_status tn_object_add_child(tn_object* parent, const char* name, tn_object* child,
                                     tn_value* chosen, tn_error** error) TN_NOEXCEPT;

// Runs the child's TN_MEMBER_UNPARENT hooks, and then drops the parent's reference. Does nothing to
// an object without a parent.
TN_API void tn_object_unparent(tn_object* child) TN_NOEXCEPT;

// A new reference, or null if it has none.
TN_API tn_object* tn_object_parent(tn_object* object) TN_NOEXCEPT;

typedef struct tn_link_desc {
    size_t size;        // sizeof(tn_link_desc)
    const char* name;   // As for a child.
    const char* target; // The type or interface that a target must be, or null.
    bool weak;          // A weak link holds no reference, and is unset when its target goes.
    tn_object* check;   // Null, or a function void(ref) that raises to veto. It is retained.
} tn_link_desc;

// A link of this object's own, unset at first. The name and `chosen` are as for a child.
TN_API tn_status tn_object_add_link(tn_object* object, const tn_link_desc* desc, tn_value* chosen,
                                    tn_error** error) TN_NOEXCEPT;

// The path through children alone, as an owned string; empty if the object is not under the root.
TN_API tn_status tn_object_path(tn_object* object, tn_value* path, tn_error** error) TN_NOEXCEPT;

// Follows children, links and "..", from the root if the path starts with a slash and otherwise
// from `start`. TN_NOT_FOUND names the step that failed.
TN_API tn_status tn_object_resolve(tn_object* start, const char* path, tn_object** object,
                                   tn_error** error) TN_NOEXCEPT;

// A path without a leading slash is partial: it may start at any object under the root, and the
// empty one matches them all. Unless `type` is null, only objects that are one count. TN_AMBIGUOUS
// if several match. TN_NOT_FOUND if none does; TN_WRONG_TYPE if a whole path leads to another type.
TN_API tn_status tn_runtime_resolve(tn_runtime* runtime, const char* path, const char* type,
                                    tn_object** object, tn_error** error) TN_NOEXCEPT;

TN_END_C
