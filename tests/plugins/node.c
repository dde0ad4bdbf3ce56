// One plugin of a graph of dependencies.
#include <tenon/tenon.h>

#include "journal.h"

static void init(void) { journal("init " NAME " " VERSION); }
static void stop(void) { journal("stop " NAME " " VERSION); }
static void shut_down(void) { journal("shutdown " NAME " " VERSION); }

TN_PLUGIN(NAME, VERSION);
TN_PLUGIN_INIT(init);
TN_PLUGIN_STOP(stop);
TN_PLUGIN_SHUTDOWN(shut_down);
TN_EXPORT("node." NAME, TN_EXTENDS(PARENT) TN_IMPLEMENTS("node.Is" NAME "/1") TN_RELOADABLE());

#ifdef NEEDS
TN_NEEDS(NEEDS, RANGE);
#endif
