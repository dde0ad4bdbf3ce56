// Type descriptors, which tell the runtime about a type as a name and a flat list of members.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// The built-in root types. Every type descends from one of them, unless it declares itself a root
// with TN_MEMBER_FUNDAMENTAL.
#define TN_TYPE_OBJECT "tenon.Object"       // The default parent.
#define TN_TYPE_INTERFACE "tenon.Interface" // Each child of this type declares an interface.
#define TN_TYPE_BOXED "tenon.Boxed"         // Its descendants describe boxed values.

// The kinds of member that a type descriptor can list. The comments say which fields of tn_member
// each kind uses.
typedef enum tn_member_kind {
    // These kinds place the type in the hierarchy. Names are resolved at the type's first use.
    TN_MEMBER_PARENT = 1, // This type extends the type called `name`.
    // This type extends `name`, which is a C++ base class in the same binary. The parent's private
    // data lies at `offset` inside this type's private data, and this type constructs and destroys
    // it.
    TN_MEMBER_EMBEDDED_PARENT = 2,
    TN_MEMBER_ABSTRACT = 3, // Only the type's descendants can have objects.
    TN_MEMBER_FINAL = 4,    // No type can extend this type.
    // A reload can move the type's objects to the new code. If `size` is 1 and there is no save
    // hook, the type is refused unless its members list every field of its C struct.
    TN_MEMBER_RELOADABLE = 5,
    // Only for an interface: every type that implements it must also be, descend from or implement
    // the type or interface called `name`.
    TN_MEMBER_PREREQUISITE = 6,
    TN_MEMBER_SINGLETON = 7, // The type has one object, which tn_type_singleton gives.
    // Puts the type in the set called `name`, to which a tn_class_loader can be limited.
    TN_MEMBER_MANIFEST = 8,

    // A fundamental type is the root of a hierarchy. It may list CLASSED, INSTANTIABLE, DERIVABLE
    // and DEEP_DERIVABLE, and those that it lists apply to all its descendants.
    TN_MEMBER_FUNDAMENTAL = 9,
    TN_MEMBER_CLASSED = 10,        // Each type in the hierarchy has a class struct.
    TN_MEMBER_INSTANTIABLE = 11,   // Types in the hierarchy can have objects. Requires CLASSED.
    TN_MEMBER_DERIVABLE = 12,      // The fundamental type may have children.
    TN_MEMBER_DEEP_DERIVABLE = 13, // The fundamental type's children may have children too.

    // These kinds reserve zeroed storage. A type's methods and hooks receive a pointer to the
    // object's state. If the type lists PRIVATE but not STATE, they receive a pointer to its
    // private data instead.

    // Gives the `size` and `alignment` of the object's state struct, which must start with the
    // parent's state struct. A size of zero keeps the parent's size.
    TN_MEMBER_STATE = 14,
    // Gives the `size` and `alignment` of per-object data that only this type uses.
    TN_MEMBER_PRIVATE = 15,
    // Gives the `size` of the class struct, which must start with the parent's class struct or with
    // a tn_class. A size of zero keeps the parent's size.
    TN_MEMBER_CLASS = 16,

    // An object's hooks, in the order in which they run. Each `call` is `void(void* state)`.
    //
    // CONSTRUCTOR, POST_INIT and START run root type first, and may raise an error; the others run
    // most derived type first. A reload runs neither POST_INIT nor UNPARENT. A hook runs on the
    // thread that triggers it. An error that has no caller goes to the runtime's error handler.
    TN_MEMBER_CONSTRUCTOR = 17,
    // Runs once the object is constructed; tn_object_self works from here on.
    TN_MEMBER_POST_INIT = 18,
    // Runs once a new object's initial properties are set, and at the end of a reload.
    TN_MEMBER_START = 19,
    TN_MEMBER_UNPARENT = 20, // Runs just before the object leaves its parent in the tree.
    // Runs before the object is destroyed, or moved to new code by a reload. In a reload, an error
    // from this hook makes the reload fail.
    TN_MEMBER_STOP = 21,
    TN_MEMBER_DESTRUCTOR = 22,

    // A reload calls SAVE on the old state, and RESTORE on the new state once the stored properties
    // have been copied. Both run root type first, and may raise an error. Each `call` is
    // `void(void* state, tn_saved*)`.
    TN_MEMBER_SAVE = 23,
    TN_MEMBER_RESTORE = 24,

    // A class's hooks. Each `call` is `void(void* target, void* data)`, and receives the member's
    // `data`. The target is a class struct or, for an interface, a tn_table. Initialisers may raise
    // an error. Finalisers run in the reverse order of the initialisers.

    // Initialises the class struct of this type and of each descendant. For an interface, it
    // initialises the table of default methods and each implementer's table.
    TN_MEMBER_BASE_INIT = 25,
    // Initialises the class struct of this type alone. For an interface, it initialises the table
    // of default methods.
    TN_MEMBER_CLASS_INIT = 26,
    TN_MEMBER_CLASS_FINI = 27,
    TN_MEMBER_BASE_FINI = 28,

    // The "value table": the functions that create, copy and free the payload of a box. A type that
    // lists none of the three inherits its parent's.
    TN_MEMBER_VALUE_INIT = 29, // `call` is `void*(void)`. It is optional, and may raise an error.
    TN_MEMBER_VALUE_COPY = 30, // `call` is `void*(const void* data)`, and may raise an error.
    TN_MEMBER_VALUE_FREE = 31, // `call` is `void(void* data)`.

    // These kinds describe methods. A method uses the fields `name`, `text` (its signature), `call`
    // and `invoke`.

    // The type implements the interface called `name`. METHOD, FALLBACK, TABLE_INIT and TABLE_FINI
    // belong to the INTERFACE that precedes them.
    TN_MEMBER_INTERFACE = 32,
    // Implements a method of the interface, replacing any inherited or default code.
    TN_MEMBER_METHOD = 33,
    TN_MEMBER_FALLBACK = 34, // Like METHOD, but used only if there is no inherited or default code.
    // These initialise and finalise the type's table of methods for the interface. Each `call` is
    // `void(tn_table*, void* data)`, and receives the member's `data`. TABLE_INIT runs after
    // CLASS_INIT.
    TN_MEMBER_TABLE_INIT = 35,
    TN_MEMBER_TABLE_FINI = 36,
    // A method outside any interface, for dynamic calls. The type that declares an interface also
    // lists its methods with this kind, with default code or a null `call`.
    TN_MEMBER_OWN_METHOD = 37,
    TN_MEMBER_OVERRIDE = 38, // Replaces every inherited method called `name`.

    // These kinds describe properties. GETTER to MAXIMUM belong to the PROPERTY that precedes them.
    TN_MEMBER_PROPERTY = 39, // Declares the property `name`; `text` is its type's signature.
    // Reads the property through `call`, a `T(void* state)`, or `invoke`. Since ABI 1.1, a `size`
    // of 1 promises that `invoke` only loads a data member, and so can neither block nor fail.
    TN_MEMBER_GETTER = 40,
    // Sets the property through `call`, a `void(void* state, T)`, or `invoke`.
    TN_MEMBER_SETTER = 41,
    // The property is a struct field of `size` bytes at `offset`, which the runtime accesses
    // directly instead of through a getter and a setter. If the field is a tn_value, the runtime
    // clears it after the destructor.
    TN_MEMBER_FIELD = 42,
    // A reload copies the property to the new state. `name`, unless it is empty, is the CARRIED
    // member that holds the property's value. The setter is then used only if `size` is 1.
    TN_MEMBER_STORED = 43,
    // `text` is the property's default, as for tn_value_parse. It is set after the constructor.
    TN_MEMBER_DEFAULT = 44,
    TN_MEMBER_MINIMUM = 45, // `text` is the lowest value that the property accepts.
    TN_MEMBER_MAXIMUM = 46, // `text` is the highest value that the property accepts.

    // These declare a link called `name`, which is a reference to another object. `text` is the
    // type or interface that a target must have, or "" for any object.
    TN_MEMBER_LINK = 47,
    TN_MEMBER_WEAK_LINK = 48,
    // Checks each new target of the preceding link, and raises an error to reject it. Give either
    // `call`, a `void(void* state, ref)`, or `invoke`.
    TN_MEMBER_LINK_CHECK = 49,
    TN_MEMBER_CHILD = 50, // A child in the tree. Only tn_object_members uses this kind.

    // These kinds describe signals. FIRST_HANDLER and LAST_HANDLER give the type's own handler for
    // a signal. They use the same fields as a method, with the signal's name as `name` and its
    // signature as `text`. Each replaces the inherited handler of the same kind.
    // An interface's signals belong to every implementer. Its handlers are their defaults, and
    // receive the state pointer of the emitting object.
    TN_MEMBER_SIGNAL = 51,        // Declares the signal `name`; `text` is its signature.
    TN_MEMBER_ACCUMULATOR = 52,   // `call` is a tn_accumulator for the preceding SIGNAL.
    TN_MEMBER_FIRST_HANDLER = 53, // Runs before the connected handlers.
    // Runs after the connected handlers, but before those with TN_CONNECT_AFTER.
    TN_MEMBER_LAST_HANDLER = 54,

    // `text` describes the preceding method, property, link or signal, or else the type itself.
    TN_MEMBER_DESCRIPTION = 55,

    // The remaining kinds exist since ABI 1.1.

    // The constructor takes an argument called `name`; `text` is its type's signature. A type with
    // arguments has a CONSTRUCTOR whose `call`, or `invoke`, takes them in order after the state.
    TN_MEMBER_ARGUMENT = 56,

    // These kinds say what a reload does with the data member called `name`, which has `size` bytes
    // at `offset`. The members of a C++ class include those of its base classes.

    // The member's value is carried over; `text` is its type's signature. If `data` is null, the
    // member is stored as a FIELD is. Otherwise `data` is for Tenon's C++ headers.
    TN_MEMBER_CARRIED = 57,
    // The member is handed over as it is, provided that `text`, which identifies its type, stays
    // the same. If `data` is null, the bytes of the old member and the new one are exchanged.
    TN_MEMBER_KEPT = 58,
    // The member gets its constructor's value. In C, leave `data` null.
    TN_MEMBER_FRESH = 59,
    // An earlier version may have had a member or a property `name`, whose value may be lost.
    TN_MEMBER_DROPPED = 60,
    // The member, property or OWN_METHOD `name` was called `text` in an earlier version. A method
    // then has both names.
    TN_MEMBER_RENAMED = 61,
    // `text` has a line such as "gain=2" for each member whose first value the compiler knows.
    TN_MEMBER_INITIAL = 62,
    // `call` raises an error if the type has a data member that is not listed. It is a
    // `void(void)` or, if `size` is 1, a `void(const void* state)` that needs a constructed object.
    TN_MEMBER_COMPLETE = 63,
    TN_MEMBER_MAX = 0x7fffffff
} tn_member_kind;

// One member of a type. Leave `data` null unless its kind is said to use it. Which fields matter
// depends on `kind`.
//
// A method's `call` is a plain C function that takes the state first, and borrows its arguments.
// Booleans, numbers, enums, structs and the ticks of durations and times are passed as themselves,
// and everything else as a tn_value.
// It may return a borrowed value that is still valid on return, because the caller copies the value
// before ending the call. It must not throw; to fail, it calls tn_raise and returns zero or none.
// `invoke` is optional, and speeds up dynamic calls. Since ABI 1.1, a method whose signature is
// known only at run time may give `invoke` alone, which then receives `data` as its first argument.
typedef struct tn_member {
    uint32_t kind; // A tn_member_kind. Zero and unknown kinds are skipped.
    const char* name;
    const char* text;
    tn_fn call;
    tn_invoker invoke;
    void* data;
    size_t offset;
    size_t size;
    size_t alignment;
} tn_member;

typedef struct tn_type_desc {
    size_t size; // sizeof(tn_type_desc)
    const char* name;
    const tn_member* members;
    size_t member_count;
    size_t member_size; // sizeof(tn_member)
} tn_type_desc;

// Combines the results of a signal's handlers. It folds one handler's borrowed `result` into the
// owned `total`, which starts as none. Returns false to stop the emission. May call tn_raise.
typedef bool (*tn_accumulator)(tn_value* total, tn_value result);

TN_END_C
