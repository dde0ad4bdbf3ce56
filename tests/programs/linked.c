// A host in C that has three plugins linked in, and uses the C API of plugins.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/tenon.h>

#include "plugins/journal.h"

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == TN_OK)

static tn_error* error;
static char events[256];

static void check(bool holds, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s [%s]\n", line, error ? tn_error_message(error) : "", events);
    abort();
}

static bool note(const char* event) {
    const size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%s, ", event);
    return true;
}

static bool happened(const char* expected) {
    const bool matches = strcmp(events, expected) == 0;
    if (matches) events[0] = '\0';
    return matches;
}

static void use_runtime(void) {
    tn_runtime* runtime = NULL;
    const tn_view* view = NULL;
    const tn_view_desc pen = {sizeof pen, "geo.Pen/1", NULL, 0, sizeof(tn_view_method)};
    OK(tn_runtime_new(&runtime, &error));
    OK(tn_view_intern(&pen, &view, &error));

    const tn_class_loader loader = {sizeof loader, runtime, view, NULL};
    const tn_type* type = NULL;
    tn_object* plotter = NULL;
    OK(tn_class_loader_type(&loader, "geo::Plotter", &type, &error));
    CHECK(strcmp(tn_type_plugin(type), "shapes") == 0 && happened(""));
    OK(tn_type_singleton(type, &plotter, &error));
    tn_object_release(plotter);
    CHECK(happened("init, construct plotter, "));

    tn_plugin* base = NULL;
    OK(tn_runtime_load(runtime, PLUGIN_DIRECTORY "/libtop.so", 0, NULL, &error));
    CHECK(happened("init base 1.2.0, init middle 1, init top 1, "));
    OK(tn_runtime_require(runtime, "base", ">=1", &base, &error));
    CHECK(tn_plugin_reload(base, PLUGIN_DIRECTORY "/libbase1.so", 0, NULL, NULL) == TN_WRONG_STATE);
    CHECK(tn_runtime_load(runtime, PLUGIN_DIRECTORY "/libbase1.so", 0, NULL, NULL) ==
          TN_ALREADY_EXISTS);
    tn_plugin_release(base);

    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    CHECK(happened("stop top 1, shutdown top 1, stop middle 1, shutdown middle 1, stop base 1.2.0, "
                   "shutdown base 1.2.0, stop, destroy plotter, shutdown, "));
}

// The generations share their statics, so only the last shuts down.
static void load_again_under_an_object(void) {
    tn_runtime* runtime = NULL;
    tn_plugin* base = NULL;
    const tn_type* type = NULL;
    tn_object* object = NULL;
    OK(tn_runtime_new(&runtime, &error));
    OK(tn_runtime_require(runtime, "base", NULL, &base, &error));
    OK(tn_plugin_type(base, "node.base", &type, &error));
    OK(tn_type_create(type, NULL, NULL, 0, &object, NULL, &error));
    OK(tn_plugin_unload(base, NULL, &error));
    OK(tn_runtime_require(runtime, "base", NULL, NULL, &error));
    tn_object_release(object);
    CHECK(happened("init base 1.2.0, stop base 1.2.0, init base 1.2.0, "));
    tn_plugin_release(base);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    CHECK(happened("stop base 1.2.0, shutdown base 1.2.0, "));
}

int main(void) {
    journal_listen(note);
    use_runtime();
    use_runtime();
    load_again_under_an_object();
}
