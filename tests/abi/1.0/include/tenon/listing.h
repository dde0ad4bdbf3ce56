// Listing what a type or an object has. Any thread may call these.
#pragma once

#include <tenon/type.h>

TN_BEGIN_C

#define TN_ACCESS_READ 1u
#define TN_ACCESS_WRITE 2u
#define TN_ACCESS_STORED 4u

// Lives as long as its list.
typedef struct tn_member_info {
    size_t size;         // sizeof(tn_member_info) in the runtime
    tn_member_kind kind; // METHOD, PROPERTY, LINK, WEAK_LINK, CHILD or SIGNAL.
    uint32_t access;     // Of a property, a link or a child.
    const char* name;
    const char* signature; // For a link or a child: ref<its type>.
    const char* origin;    // The interface or type that has it; empty if it is one object's own.
    const char* description;
    tn_value default_value; // Each of these may be none.
    tn_value minimum;
    tn_value maximum;
} tn_member_info;

// Inherited members too, by kind and then by name. Builds the class. Free with tn_list_free. It
// loads a plugin that is only in the catalogue.
TN_API tn_status tn_type_members(const tn_type* type, const tn_member_info* const** list,
                                 tn_error** error) TN_NOEXCEPT;

// Those of the code that it runs, and its own properties, links and children.
TN_API tn_status tn_object_members(tn_object* object, const tn_member_info* const** list,
                                   tn_error** error) TN_NOEXCEPT;

TN_END_C
