// Reading a plugin's manifest: the description of the plugin that is stored in its file. Nothing
// here runs the plugin's code or needs a runtime. A manifest is immutable, and any thread may use
// it.
#pragma once

#include <tenon/error.h>
#include <tenon/list.h>

TN_BEGIN_C

typedef struct tn_manifest tn_manifest;

// Reads the manifest of the file at `path`. Checks the file as a load does, with the same errors.
TN_API tn_status tn_manifest_read(const char* path, tn_manifest** manifest,
                                  tn_error** error) TN_NOEXCEPT;

TN_API tn_manifest* tn_manifest_retain(tn_manifest* manifest) TN_NOEXCEPT;
// Retain and release ignore null.
TN_API void tn_manifest_release(tn_manifest* manifest) TN_NOEXCEPT;

// These return the plugin's name and version. The text lives as long as the manifest.
TN_API const char* tn_manifest_name(const tn_manifest* manifest) TN_NOEXCEPT;
TN_API const char* tn_manifest_version(const tn_manifest* manifest) TN_NOEXCEPT;

// Returns the soname of the sanitiser's library that a program must start with to load the plugin,
// such as "libasan.so.8", or an empty string. The text lives as long as the manifest. Since ABI
// 1.1.
TN_API const char* tn_manifest_sanitiser(const tn_manifest* manifest) TN_NOEXCEPT;

// One entry of a manifest, such as {"NEEDS", "zoo", ">=2"}. The records of a type's members follow
// the type's own record, {"TYPE", name}. The manual's page on the architecture lists the kinds.
typedef struct tn_record {
    const char* kind;
    const char* name;
    const char* detail;
} tn_record;

// Lists the manifest's records. Like the other lists in this header, the list may outlive the
// manifest, and is freed with tn_list_free.
TN_API tn_status tn_manifest_records(const tn_manifest* manifest, const tn_record* const** list,
                                     tn_error** error) TN_NOEXCEPT;

// Something in a plugin's file that may keep the plugin mapped after an unload, or make a reload
// fail.
typedef struct tn_hazard {
    size_t size; // sizeof(tn_hazard) in the runtime
    const char* text;
    const char* remedy;
} tn_hazard;

TN_API tn_status tn_manifest_hazards(const tn_manifest* manifest, const tn_hazard* const** list,
                                     tn_error** error) TN_NOEXCEPT;

typedef enum tn_effect {
    TN_EFFECT_NONE = 0,
    TN_EFFECT_STAYS = 1, // A reload leaves the type's objects running the old code.
    // If the changed item is in use, a reload is refused or the item's users fail afterwards.
    TN_EFFECT_BREAKS = 2,
    TN_EFFECT_MAX = 0x7fffffff
} tn_effect;

typedef struct tn_change {
    size_t size; // sizeof(tn_change) in the runtime
    tn_effect effect;
    const char* type; // The changed type; empty for a change to the plugin as a whole.
    const char* text;
} tn_change;

// Lists, type by type, what would change if the plugin `next` replaced `old`.
TN_API tn_status tn_manifest_changes_from(const tn_manifest* next, const tn_manifest* old,
                                          const tn_change* const** list,
                                          tn_error** error) TN_NOEXCEPT;

// Does what tn_manifest_changes_from does, for a reload of `count` plugins at once, in which
// next[i] replaces old[i]. Lists only the changes of the plugin at `index`. Since ABI 1.1.
TN_API tn_status tn_manifest_joint_changes(const tn_manifest* const* next,
                                           const tn_manifest* const* old, size_t count,
                                           size_t index, const tn_change* const** list,
                                           tn_error** error) TN_NOEXCEPT;

TN_END_C
