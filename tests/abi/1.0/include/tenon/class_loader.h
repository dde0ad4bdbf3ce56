// Class loaders: a runtime's types as the users of one interface see them. Any thread may call
// these.
#pragma once

#include <tenon/plugin.h>

TN_BEGIN_C

// It sees the types, loaded or in the catalogue, that implement the view's interface and are not
// abstract. It has no state but these fields, and all are borrowed.
typedef struct tn_class_loader {
    size_t size; // sizeof(tn_class_loader)
    tn_runtime* runtime;
    const tn_view* view;
    const char* manifest; // Unless null or empty, it sees only the types of this named manifest.
} tn_class_loader;

// Like tn_runtime_load, but also TN_NOT_FOUND if the plugin lacks the named manifest, and
// TN_MISMATCH if it has no type for the loader, or one that the view does not match. A plugin is
// checked against the view once it has loaded, so its hooks may have run.
TN_API tn_status tn_class_loader_load(const tn_class_loader* loader, const char* path,
                                      tn_plugin** plugin, tn_error** error) TN_NOEXCEPT;

// By name. Free the list with tn_list_free.
TN_API tn_status tn_class_loader_types(const tn_class_loader* loader, const tn_type* const** list,
                                       tn_error** error) TN_NOEXCEPT;

// TN_NOT_FOUND, with the nearest names, or TN_AMBIGUOUS.
TN_API tn_status tn_class_loader_type(const tn_class_loader* loader, const char* name,
                                      const tn_type** type, tn_error** error) TN_NOEXCEPT;

TN_END_C
