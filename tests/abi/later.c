// What a plugin of a later minor version may have besides its types.
#include <stdlib.h>

#include <tenon/tenon.h>

TN_DETAIL_NOTE(unknown_record, "LATER\0name\0detail");

// Read as records, this would name a second plugin.
TN_DETAIL_IN_MANIFEST static const struct {
    uint32_t owner_size, size, type;
    char owner[8];
    char records[16];
} unknown_note = {sizeof "Tenon", 16, 2, "Tenon", "PLUGIN\0other\0001."};

static void add_unknown_hook(tn_registrar* registrar) {
    tn_registrar_add_hook(registrar, (tn_hook)1000, abort);
}
TN_INITIALISER(TN_PHASE_TYPES, add_unknown_hook);
