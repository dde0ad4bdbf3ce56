#include <tenon/tenon.h>

#include "journal.h"

__attribute__((constructor)) static void initialise(void) { journal("initialise"); }

TN_PLUGIN("waiting_initialiser", "1");
