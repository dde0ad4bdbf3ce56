#include "journal.h"

static bool (*current)(const char*);

void journal_listen(bool (*listener)(const char*)) { current = listener; }

bool journal(const char* event) { return !current || current(event); }
