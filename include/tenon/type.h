// Creating objects of a type, and asking about the type hierarchy. Any thread may call these
// functions.
#pragma once

#include <tenon/cast.h>
#include <tenon/export.h>
#include <tenon/list.h>

TN_BEGIN_C

typedef struct tn_runtime tn_runtime;

typedef struct tn_setting {
    const char* name;
    tn_value value;
} tn_setting;

// Creates an object with one reference, sets the `count` properties in `settings` in order, and
// runs the start hooks. Loads the type's plugin if that has only been scanned. Returns
// TN_WRONG_TYPE for an abstract type or a singleton, and TN_NOT_FOUND if the plugin is neither
// loaded nor known from a scan.
//
// Unless `view` is null, `bound` receives that interface's methods, as from tn_object_bind, and
// lives as long as the object. The view is checked first, so a mismatch constructs nothing.
TN_API tn_status tn_type_create(const tn_type* type, const tn_view* view,
                                const tn_setting* settings, size_t count, tn_object** object,
                                const tn_slot** bound, tn_error** error) TN_NOEXCEPT;

// Creates an object without running its start hooks, so that you can give it a parent, links and a
// queue before calling tn_object_start.
TN_API tn_status tn_type_create_stopped(const tn_type* type, tn_object** object,
                                        tn_error** error) TN_NOEXCEPT;

// Does what tn_type_create_stopped does, with settings, which include the constructor's arguments.
// Since ABI 1.1.
TN_API tn_status tn_type_create_stopped_with(const tn_type* type, const tn_setting* settings,
                                             size_t count, tn_object** object,
                                             tn_error** error) TN_NOEXCEPT;

// Gets a new reference to a singleton type's only object, creating it on first access. The type
// keeps the object until its plugin is unloaded. Returns TN_WRONG_TYPE if the type is not a
// singleton.
TN_API tn_status tn_type_singleton(const tn_type* type, tn_object** object,
                                   tn_error** error) TN_NOEXCEPT;

// tn_type_auto_delete makes the type retain one of its objects until tn_type_destroy, or until the
// type's plugin is unloaded. Calling it twice for one object changes nothing, and it fails for a
// singleton. tn_type_destroy drops only the type's reference, and returns TN_WRONG_STATE if the
// type holds none.
TN_API tn_status tn_type_auto_delete(const tn_type* type, tn_object* object,
                                     tn_error** error) TN_NOEXCEPT;
TN_API bool tn_type_is_auto_deleted(const tn_type* type, const tn_object* object) TN_NOEXCEPT;
TN_API tn_status tn_type_destroy(const tn_type* type, tn_object* object,
                                 tn_error** error) TN_NOEXCEPT;

// Adds an interface to a type and its descendants, including existing objects. `desc` lists one
// TN_MEMBER_INTERFACE and the members that belong to it; `desc->name` is not used. `module` is the
// binary that contains the code, and must be the type's own plugin or the host. What the host adds
// to a plugin's type outlasts that plugin's reloads.
TN_API tn_status tn_type_add_interface(const tn_type* type, tn_module* module,
                                       const tn_type_desc* desc, tn_error** error) TN_NOEXCEPT;

// The functions from here to the end of the file run none of the type's code, build no class and
// load no plugin.

TN_API const char* tn_type_name(const tn_type* type) TN_NOEXCEPT;
// Returns the name of the type's plugin, or "" for a type of the host.
TN_API const char* tn_type_plugin(const tn_type* type) TN_NOEXCEPT;
// Returns the type's runtime, without retaining it.
TN_API tn_runtime* tn_type_runtime(const tn_type* type) TN_NOEXCEPT;

// A type's id is unique within its runtime, and never zero. Fundamental (root) types have the ids
// up to TN_LAST_FUNDAMENTAL_ID.
#define TN_LAST_FUNDAMENTAL_ID 255u
TN_API uint32_t tn_type_id(const tn_type* type) TN_NOEXCEPT;

// The bits that tn_type_traits gives. ABSTRACT, FINAL and SINGLETON describe the type itself; the
// others come from the fundamental type at the root of its hierarchy.
#define TN_TRAIT_ABSTRACT 1u
#define TN_TRAIT_FINAL 2u
#define TN_TRAIT_CLASSED 4u
#define TN_TRAIT_INSTANTIABLE 8u
#define TN_TRAIT_DERIVABLE 16u
#define TN_TRAIT_DEEP_DERIVABLE 32u
#define TN_TRAIT_SINGLETON 64u
TN_API tn_status tn_type_traits(const tn_type* type, uint32_t* traits,
                                tn_error** error) TN_NOEXCEPT;

// Gets the type's description as an owned string, which is empty if the type has no description.
TN_API tn_status tn_type_description(const tn_type* type, tn_value* text,
                                     tn_error** error) TN_NOEXCEPT;

// Returns true if the type is called `name`, descends from a type called `name`, or implements that
// interface. An interface also is whatever its prerequisites are. Returns false if the type's
// ancestors cannot be resolved.
TN_API bool tn_type_is(const tn_type* type, const char* name) TN_NOEXCEPT;

// Lists the type itself, then its parent, and so on up to the root of its hierarchy.
TN_API tn_status tn_type_ancestors(const tn_type* type, const tn_type* const** list,
                                   tn_error** error) TN_NOEXCEPT;

// Lists the type's direct children, loaded or known from a scan, sorted by name.
TN_API tn_status tn_type_children(const tn_type* type, const tn_type* const** list,
                                  tn_error** error) TN_NOEXCEPT;

// Lists the names of the type's interfaces, including inherited interfaces, in sorted order.
TN_API tn_status tn_type_interfaces(const tn_type* type, const char* const** list,
                                    tn_error** error) TN_NOEXCEPT;

// Lists the names of an interface's prerequisites, including those of any prerequisite that is an
// interface, in sorted order. The list is empty for any other type. Since ABI 1.1.
TN_API tn_status tn_type_prerequisites(const tn_type* type, const char* const** list,
                                       tn_error** error) TN_NOEXCEPT;

// Attaches a copy of `value` to the type under `key`, until the runtime closes. It replaces any
// earlier value, and a value of none removes the key. Child types do not inherit the data.
TN_API tn_status tn_type_set_data(const tn_type* type, tn_quark key, tn_value value,
                                  tn_error** error) TN_NOEXCEPT;
// Returns the value attached under `key`, for the caller to clear, or none if the key is not set.
TN_API tn_value tn_type_data(const tn_type* type, tn_quark key) TN_NOEXCEPT;

TN_END_C
