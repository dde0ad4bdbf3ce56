// Listing the methods, properties, links, children and signals of a type or an object. Any thread
// may call these functions.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

#define TN_ACCESS_READ 1u
#define TN_ACCESS_WRITE 2u
#define TN_ACCESS_STORED 4u

// Describes one member. The struct and its strings live as long as the list that contains it.
typedef struct tn_member_info {
    size_t size; // sizeof(tn_member_info) in the runtime
    // TN_MEMBER_METHOD, _PROPERTY, _LINK, _WEAK_LINK, _CHILD or _SIGNAL. A type also lists each
    // _ARGUMENT of its constructor.
    tn_member_kind kind;
    uint32_t access; // TN_ACCESS_ bits, for a property, a link or a child.
    const char* name;
    const char* signature; // For a link or a child, this is "ref<type name>".
    // The interface or type that declares the member; empty if it was added to a single object.
    const char* origin;
    const char* description;
    // A property's default, minimum and maximum. Each is TN_KIND_NONE if it was not declared.
    tn_value default_value;
    tn_value minimum;
    tn_value maximum;
} tn_member_info;

// Lists the type's members, including inherited members, sorted by kind and then by name. Free the
// list with tn_list_free. This builds the type's class, and loads its plugin if that has only been
// scanned.
TN_API tn_status tn_type_members(const tn_type* type, const tn_member_info* const** list,
                                 tn_error** error) TN_NOEXCEPT;

// Lists the members of the object's type, together with the properties, links and children that
// were added to this object. If a reload has left the object on old code, the list describes that
// old version of the type.
TN_API tn_status tn_object_members(tn_object* object, const tn_member_info* const** list,
                                   tn_error** error) TN_NOEXCEPT;

// Returns a number that changes whenever the object moves to other code, so that a caller can tell
// when to list its members again. Two objects have the same number only if they have the same type
// and run the same version of it. Returns zero for null, a function or a box. This never waits.
// Since ABI 1.1.
TN_API uint64_t tn_object_revision(const tn_object* object) TN_NOEXCEPT;

TN_END_C
