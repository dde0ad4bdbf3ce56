// Types: creating objects, and asking about the hierarchy. Any thread may call these.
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

// Builds an object with one reference, and sets its properties in order. If `view` is not null it
// is bound first, into `slots`, so a mismatch builds nothing. The slots live as long as the object.
// It loads a plugin that is only in the catalogue, and runs the start hooks last. TN_WRONG_TYPE for
// an abstract type or a singleton; TN_NOT_FOUND if the plugin is neither loaded nor in the
// catalogue.
TN_API tn_status tn_type_create(const tn_type* type, const tn_view* view,
                                const tn_setting* settings, size_t count, tn_object** object,
                                const tn_slot** slots, tn_error** error) TN_NOEXCEPT;

// Builds one that waits for tn_object_start, so that it can be given a place, links and a queue
// first.
TN_API tn_status tn_type_create_stopped(const tn_type* type, tn_object** object,
                                        tn_error** error) TN_NOEXCEPT;

// A new reference to the one object of a singleton, which is built on first access. The type keeps
// it until its plugin is unloaded. TN_WRONG_TYPE for any other type.
TN_API tn_status tn_type_singleton(const tn_type* type, tn_object** object,
                                   tn_error** error) TN_NOEXCEPT;

// Gives the type a reference to one of its objects, which it holds until tn_type_destroy or until
// its plugin is unloaded. Doing so again changes nothing. Singletons refuse it. tn_type_destroy
// drops only that reference, and gives TN_WRONG_STATE if there is none.
TN_API tn_status tn_type_auto_delete(const tn_type* type, tn_object* object,
                                     tn_error** error) TN_NOEXCEPT;
TN_API bool tn_type_is_auto_deleted(const tn_type* type, const tn_object* object) TN_NOEXCEPT;
TN_API tn_status tn_type_destroy(const tn_type* type, tn_object* object,
                                 tn_error** error) TN_NOEXCEPT;

// Gives a type and its descendants one more interface, existing objects included. `desc` lists one
// TN_MEMBER_INTERFACE and what belongs to it; its name is not used. Its code lies in `module`: the
// type's own plugin, or the host. A plugin whose type the host extends can no longer be reloaded.
TN_API tn_status tn_type_add_interface(const tn_type* type, tn_module* module,
                                       const tn_type_desc* desc, tn_error** error) TN_NOEXCEPT;

// The rest run none of the type's code, build no class and load no plugin.

TN_API const char* tn_type_name(const tn_type* type) TN_NOEXCEPT;
TN_API const char* tn_type_plugin(const tn_type* type) TN_NOEXCEPT; // Its name; empty for the host.
TN_API tn_runtime* tn_type_runtime(const tn_type* type) TN_NOEXCEPT; // Borrowed.

// Unique within the runtime, and never zero. Fundamentals have the smallest.
#define TN_LAST_FUNDAMENTAL_ID 255u
TN_API uint32_t tn_type_id(const tn_type* type) TN_NOEXCEPT;

// ABSTRACT, FINAL and SINGLETON are the type's own; the others are its fundamental's.
#define TN_TRAIT_ABSTRACT 1u
#define TN_TRAIT_FINAL 2u
#define TN_TRAIT_CLASSED 4u
#define TN_TRAIT_INSTANTIABLE 8u
#define TN_TRAIT_DERIVABLE 16u
#define TN_TRAIT_DEEP_DERIVABLE 32u
#define TN_TRAIT_SINGLETON 64u
TN_API tn_status tn_type_traits(const tn_type* type, uint32_t* traits,
                                tn_error** error) TN_NOEXCEPT;

// An owned string, empty if the type gives none.
TN_API tn_status tn_type_description(const tn_type* type, tn_value* text,
                                     tn_error** error) TN_NOEXCEPT;

// Whether it has that name, descends from a type that has, or implements that interface. False too
// if its ancestors cannot be resolved.
TN_API bool tn_type_is(const tn_type* type, const char* name) TN_NOEXCEPT;

// The type itself, then its parent, and so on to its fundamental.
TN_API tn_status tn_type_ancestors(const tn_type* type, const tn_type* const** list,
                                   tn_error** error) TN_NOEXCEPT;

// Its direct children that are loaded or in the catalogue, by name.
TN_API tn_status tn_type_children(const tn_type* type, const tn_type* const** list,
                                  tn_error** error) TN_NOEXCEPT;

// The names of its interfaces, inherited ones too, sorted.
TN_API tn_status tn_type_interfaces(const tn_type* type, const char* const** list,
                                    tn_error** error) TN_NOEXCEPT;

// Data of the caller's, which the type keeps until the runtime closes. Setting copies the value and
// replaces the last; none removes it. Children inherit nothing.
TN_API tn_status tn_type_set_data(const tn_type* type, tn_quark key, tn_value value,
                                  tn_error** error) TN_NOEXCEPT;
TN_API tn_value tn_type_data(const tn_type* type, tn_quark key) TN_NOEXCEPT; // Owned.

TN_END_C
