// Calls a plugin before and after a reload, and says whether it ended unmapped.
#include <stdio.h>

#include <tenon/tenon.h>

int main(void) {
    tn_runtime* runtime = NULL;
    tn_plugin* plugin = NULL;
    const tn_type* type = NULL;
    tn_object* thing = NULL;
    tn_report* report = NULL;
    if (tn_runtime_new(&runtime, NULL) ||
        tn_runtime_load(runtime, PLUGIN_DIRECTORY "/libwith_neighbour1.so", 0, &plugin, NULL) ||
        tn_runtime_type(runtime, "test.Thing", &type, NULL) ||
        tn_type_create(type, NULL, NULL, 0, &thing, NULL, NULL) ||
        tn_object_call(thing, "version", NULL, 0, NULL, NULL) ||
        tn_plugin_reload(plugin, PLUGIN_DIRECTORY "/libwith_neighbour2.so", 0, &report, NULL) ||
        tn_object_call(thing, "version", NULL, 0, NULL, NULL))
        return 1;
    puts(tn_report_text(report));
    tn_report_free(report);
    tn_object_release(thing);
    tn_plugin_release(plugin);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
}
