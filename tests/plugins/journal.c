#include "journal.h"

static void (*current)(const char*);

void journal_listen(void (*listener)(const char*)) { current = listener; }

void journal(const char* event) {
    if (current) current(event);
}
