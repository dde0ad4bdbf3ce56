// One export of the host's, which may run short between its helpers.
#include <tenon/tenon.h>

static uint64_t halve(uint64_t number) { return number / 2; }

static void add_helpers(tn_registrar* registrar) {
    tn_helper_desc desc = {sizeof desc, "t.first", "u64(u64)", (tn_fn)halve, NULL};
    tn_registrar_add_helper(registrar, &desc);
    desc.name = "t.second";
    tn_registrar_add_helper(registrar, &desc);
}
TN_INITIALISER(TN_PHASE_TYPES, add_helpers);
