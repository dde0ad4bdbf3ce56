// Descriptors. A type is a name and a flat list of members.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// Every type descends from one of these, unless it is a fundamental of its own.
#define TN_TYPE_OBJECT "tenon.Object"       // The parent of a type that names none.
#define TN_TYPE_INTERFACE "tenon.Interface" // Its children declare interfaces.
#define TN_TYPE_BOXED "tenon.Boxed"         // Its descendants are value tables.

// The comments give the fields of tn_member that each kind uses.
typedef enum tn_member_kind {
    // The place in the hierarchy. Names are resolved when the type is first used.
    TN_MEMBER_PARENT = 1,          // name
    TN_MEMBER_EMBEDDED_PARENT = 2, // name, offset. A parent in the same binary whose private data
                                   // lies in this type's, which builds and destroys it: a C++ base.
    TN_MEMBER_ABSTRACT = 3,        // It has no objects of its own.
    TN_MEMBER_FINAL = 4,           // It has no children.
    TN_MEMBER_RELOADABLE = 5,      // Its state can move to new code when a plugin reloads.
    TN_MEMBER_PREREQUISITE = 6,    // name: an interface or a type that implementers must be.
    TN_MEMBER_SINGLETON = 7,       // It has one object, which tn_type_singleton gives.
    TN_MEMBER_MANIFEST = 8,        // name: a named manifest that it belongs to; see class_loader.h.

    // A fundamental has no parent, and gives these four traits to all its descendants.
    TN_MEMBER_FUNDAMENTAL = 9,
    TN_MEMBER_CLASSED = 10,
    TN_MEMBER_INSTANTIABLE = 11,   // Needs CLASSED.
    TN_MEMBER_DERIVABLE = 12,      // It may have children,
    TN_MEMBER_DEEP_DERIVABLE = 13, // and grandchildren.

    // Storage, all zeroed. A type's functions get the state, unless the type lists only private
    // data; then they get that.
    TN_MEMBER_STATE = 14,   // size, alignment. Starts with the parent's state. Zero inherits.
    TN_MEMBER_PRIVATE = 15, // size, alignment. This type's alone.
    TN_MEMBER_CLASS = 16,   // size. Starts with the parent's class, or a tn_class. Zero inherits.

    // An object's life, in order. call: void(void* state). The first three run root first and may
    // raise; the others run leaf first. A reload runs neither POST_INIT nor UNPARENT. Each runs on
    // the thread that causes it; an error that has no caller goes to the runtime's error handler.
    TN_MEMBER_CONSTRUCTOR = 17,
    TN_MEMBER_POST_INIT = 18, // The object is whole, and tn_object_self gives it.
    TN_MEMBER_START = 19,     // Its settings have been applied, or a reload has ended.
    TN_MEMBER_UNPARENT = 20,  // It is about to leave its parent in the tree.
    TN_MEMBER_STOP = 21,      // It is about to go, or to move. Raising refuses the reload.
    TN_MEMBER_DESTRUCTOR = 22,

    // A reload calls the first on the old state, and the second on the new, once that has its
    // stored properties. call: void(void* state, tn_saved*). Both run root first, and may raise.
    TN_MEMBER_SAVE = 23,
    TN_MEMBER_RESTORE = 24,

    // A class's life. call: void(void* target, void* data), data. The target is a class or, for an
    // interface, a tn_table. Initialisers may raise; finalisers run in the reverse order.
    TN_MEMBER_BASE_INIT = 25,  // On this class and each descendant's; on each table.
    TN_MEMBER_CLASS_INIT = 26, // On this class alone; on the default table.
    TN_MEMBER_CLASS_FINI = 27,
    TN_MEMBER_BASE_FINI = 28,

    // The value table, for boxes. A type that lists none of these has its parent's.
    TN_MEMBER_VALUE_INIT = 29, // call: void*(void). Optional. May raise.
    TN_MEMBER_VALUE_COPY = 30, // call: void*(const void* data). May raise.
    TN_MEMBER_VALUE_FREE = 31, // call: void(void* data)

    // Methods: name, text (the signature), call, invoke.
    TN_MEMBER_INTERFACE = 32,  // name only. The next four kinds belong to the last one listed.
    TN_MEMBER_METHOD = 33,     // Replaces what the parent or the default table has.
    TN_MEMBER_FALLBACK = 34,   // A method that is used only if neither of them has one.
    TN_MEMBER_TABLE_INIT = 35, // call: void(tn_table*, void* data), data. Runs after CLASS_INIT.
    TN_MEMBER_TABLE_FINI = 36, // The same.
    TN_MEMBER_OWN_METHOD = 37, // For dynamic calls. An interface declares its methods so, with a
                               // default or a null `call`.
    TN_MEMBER_OVERRIDE = 38,   // Replaces every inherited method of that name.

    // Properties. The kinds after the first belong to the last one listed.
    TN_MEMBER_PROPERTY = 39, // name, text: the value's signature
    TN_MEMBER_GETTER = 40,   // call: T(void* state), or invoke
    TN_MEMBER_SETTER = 41,   // call: void(void* state, T), or invoke
    TN_MEMBER_FIELD = 42,    // offset, size. In place of both accessors. The runtime clears a
                             // field that is a tn_value, after the destructor.
    TN_MEMBER_STORED = 43,   // A reload copies it.
    TN_MEMBER_DEFAULT = 44,  // text, as for tn_value_parse. Set after the constructor.
    TN_MEMBER_MINIMUM = 45,  // text
    TN_MEMBER_MAXIMUM = 46,  // text

    // Links: name, text (what a target must be; empty for any object).
    TN_MEMBER_LINK = 47,
    TN_MEMBER_WEAK_LINK = 48,
    TN_MEMBER_LINK_CHECK = 49, // call: void(void* state, ref), or invoke. Raises to veto.
    TN_MEMBER_CHILD = 50,      // Only in listings.

    // Signals. A class handler is a method named after the signal, and replaces the inherited one.
    TN_MEMBER_SIGNAL = 51,        // name, text: the signature
    TN_MEMBER_ACCUMULATOR = 52,   // call: a tn_accumulator, for the last signal listed
    TN_MEMBER_FIRST_HANDLER = 53, // Before the connected handlers.
    TN_MEMBER_LAST_HANDLER = 54,  // After them, but before those connected with TN_CONNECT_AFTER.

    // text. Of the last method, property, link or signal listed; before any, of the type.
    TN_MEMBER_DESCRIPTION = 55,
    TN_MEMBER_MAX = 0x7fffffff
} tn_member_kind;

// A method is a plain C function that takes the state first. Booleans, numbers, enums and structs
// travel as themselves, and everything else as a tn_value. It may return a borrowed value that is
// still valid when it returns; the caller copies it before leaving. To fail, it calls tn_raise and
// returns zero or none; it lets no exception out. `invoke` is optional, and speeds dynamic calls.
// Its arguments are borrowed.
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

// Folds a handler's borrowed result into the owned `total`, which is none at first. Returns false
// to stop the emission. May raise.
typedef bool (*tn_accumulator)(tn_value* total, tn_value result);

TN_END_C
