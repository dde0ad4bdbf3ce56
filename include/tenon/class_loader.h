// Class loaders, which load and list only the types that implement one interface. Any thread may
// call these functions.
#pragma once

#include <tenon/plugin.h>

TN_BEGIN_C

// A filter on a runtime's types. It selects those that implement the interface of `view` and are
// not abstract, whether their plugins are loaded or have only been found by scanning a directory.
// Fill it in yourself: it has no other state, and borrows all its pointers.
typedef struct tn_class_loader {
    size_t size; // sizeof(tn_class_loader)
    tn_runtime* runtime;
    const tn_view* view;
    // Unless null or empty, selects only types whose TN_MEMBER_MANIFEST has this name.
    const char* manifest;
} tn_class_loader;

// Loads a plugin as tn_runtime_load does, and checks that it suits the loader. Returns TN_NOT_FOUND
// if `loader->manifest` names a set of types that the plugin does not have. Returns TN_MISMATCH if
// the loader selects none of its types, or if a selected type's methods do not match the view. The
// methods are checked after loading, so the plugin's hooks may have run.
TN_API tn_status tn_class_loader_load(const tn_class_loader* loader, const char* path,
                                      tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// Lists the loader's types, sorted by name. Free the list with tn_list_free.
TN_API tn_status tn_class_loader_types(const tn_class_loader* loader, const tn_type* const** list,
                                       tn_error** error) TN_NOEXCEPT;

// Finds one of the loader's types by name. Returns TN_NOT_FOUND, with similar names in the message,
// or TN_AMBIGUOUS if several types have the name.
TN_API tn_status tn_class_loader_type(const tn_class_loader* loader, const char* name,
                                      const tn_type** type, tn_error** error) TN_NOEXCEPT;

TN_END_C
