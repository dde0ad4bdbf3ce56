// What a plugin's file says of itself. Nothing here runs its code, or needs a runtime. A manifest
// is immutable, and any thread may use it.
#pragma once

#include <tenon/error.h>
#include <tenon/list.h>

TN_BEGIN_C

typedef struct tn_manifest tn_manifest;

// Refuses a file as a load would.
TN_API tn_status tn_manifest_read(const char* path, tn_manifest** manifest,
                                  tn_error** error) TN_NOEXCEPT;

TN_API tn_manifest* tn_manifest_retain(tn_manifest* manifest) TN_NOEXCEPT;
TN_API void tn_manifest_release(tn_manifest* manifest) TN_NOEXCEPT; // Both ignore null.

// These two live as long as the manifest.
TN_API const char* tn_manifest_name(const tn_manifest* manifest) TN_NOEXCEPT;
TN_API const char* tn_manifest_version(const tn_manifest* manifest) TN_NOEXCEPT;

// One fact, such as {"NEEDS", "zoo", ">=2"}. A type's members follow its record, {"TYPE", name}.
// The manual's page on the architecture lists the kinds.
typedef struct tn_record {
    const char* kind;
    const char* name;
    const char* detail;
} tn_record;

// Each list of this header is freed with tn_list_free, and may outlive the manifest.
TN_API tn_status tn_manifest_records(const tn_manifest* manifest, const tn_record* const** list,
                                     tn_error** error) TN_NOEXCEPT;

// Something in the file that may keep it mapped after an unload.
typedef struct tn_hazard {
    size_t size; // sizeof(tn_hazard) in the runtime
    const char* text;
    const char* remedy;
} tn_hazard;

TN_API tn_status tn_manifest_hazards(const tn_manifest* manifest, const tn_hazard* const** list,
                                     tn_error** error) TN_NOEXCEPT;

typedef enum tn_effect {
    TN_EFFECT_NONE = 0,
    TN_EFFECT_STAYS = 1,  // A reload leaves the type's objects on the old code.
    TN_EFFECT_BREAKS = 2, // If it is in use, a reload is refused, or its users fail afterwards.
    TN_EFFECT_MAX = 0x7fffffff
} tn_effect;

typedef struct tn_change {
    size_t size; // sizeof(tn_change) in the runtime
    tn_effect effect;
    const char* type; // Empty if it is about the plugin.
    const char* text;
} tn_change;

// What it would mean to replace `old` with `next`, by type.
TN_API tn_status tn_manifest_changes_from(const tn_manifest* next, const tn_manifest* old,
                                          const tn_change* const** list,
                                          tn_error** error) TN_NOEXCEPT;

TN_END_C
