// Usage: conformance_HOST PLUGIN THE_OTHER_PLUGIN [isolated]
#include <stdio.h>
#include <string.h>

#include "host.h"

static int failures;

static void expect(int line, const char* answer, const char* expected) {
    if (strcmp(answer, expected) == 0) return;
    fprintf(stderr, "suite.c:%d: got\n    %s\nand not\n    %s\n", line, answer, expected);
    ++failures;
}

#define EXPECT(answer, expected) expect(__LINE__, answer, expected)
#define OK(answer) EXPECT(answer, "")

enum { METER, LOUD, SPARE };

static void types(void) {
    EXPECT(host_types("shop.Device"), "shop.Device shop.Loud shop.Plain ");
    EXPECT(host_types("shop.Meter/1"), "shop.Loud shop.Plain ");
    EXPECT(host_create(SPARE, "shop.Device"), "error 6: cannot create shop.Device: it is abstract");
    OK(host_create(METER, "shop.Plain"));
    OK(host_create(LOUD, "shop.Loud"));
    EXPECT(host_is(LOUD, "shop.Device"), "true");
    EXPECT(host_is(LOUD, "shop.Meter/1"), "true");
    EXPECT(host_is(METER, "shop.Loud"), "false");
    EXPECT(host_members(LOUD),
           "shop.Meter/1.add i64(i64); shop.Meter/1.describe str(); shop.Plain.scaled f64(i8); "
           "shop.Plain.count i64; shop.Device.moves i32; shop.Device.name str; "
           "shop.Plain.step i16; shop.Plain.twice i64; "
           "shop.Plain.unit enum<shop.Unit>:u8{Litres=0,Gallons=1}; "
           "shop.Device.peer ref<shop.Device>; shop.Plain.allow bool(i64); "
           "shop.Device.changed void(i64); tenon.Object.destroyed void(); "
           "tenon.Object.notify void(str); ");
}

static void methods(void) {
    EXPECT(host_add(METER, 20), "40");
    EXPECT(host_add(METER, -1), "error 1: times is negative");
    EXPECT(host_call(METER, "add", 1), "42");
    EXPECT(host_call(METER, "scaled", 2), "10.5");
    EXPECT(host_call(METER, "scaled", 128),
           "error 7: cannot call shop.Plain.scaled: argument 1: 128 does not fit i8");
    EXPECT(host_describe(METER), ": 42");
    EXPECT(host_add(LOUD, 1), "2");
    EXPECT(host_describe(LOUD), ": 2!");
}

static void properties(void) {
    EXPECT(host_get(METER, "step"), "2");
    EXPECT(host_get(METER, "name"), "");
    EXPECT(host_get(METER, "twice"), "84");
    OK(host_connect(METER, "notify"));
    OK(host_set(METER, "name", "gas"));
    OK(host_set(LOUD, "name", "water"));
    OK(host_set(METER, "step", "1"));
    OK(host_set(METER, "unit", "Gallons"));
    EXPECT(host_set(METER, "step", "11"),
           "error 7: cannot set shop.Plain.step: 11 is out of range: the maximum is 10");
    EXPECT(host_set(METER, "twice", "1"), "error 2: cannot set shop.Plain.twice: it is read-only");
    EXPECT(host_set(METER, "unit", "Pints"), "error 7: cannot set shop.Plain.unit: Pints is not a "
                                             "shop.Unit; use one of Litres, Gallons");
    EXPECT(host_heard(), "name step unit ");
}

static void signals(void) {
    OK(host_connect(METER, "changed"));
    EXPECT(host_add(METER, 1000), "42"); // The class's own handler refuses.
    OK(host_connect(METER, "allow"));
    EXPECT(host_add(METER, 1), "42");
    EXPECT(host_add(METER, 2), "44");
    EXPECT(host_heard(), "43 44 44 ");
}

static void tree(void) {
    EXPECT(host_attach(METER, "meter[*]"), "/meter[0]");
    EXPECT(host_attach(LOUD, "meter[*]"), "/meter[1]");
    OK(host_unparent(METER));
    EXPECT(host_get(METER, "moves"), "1");
    EXPECT(host_set(LOUD, "peer", "/meter[1]"), "error 1: cannot set shop.Loud.peer: not itself");
    OK(host_set(METER, "peer", "meter[1]"));
    EXPECT(host_heard(), "peer ");
}

static void everything_survives_a_reload(const char* path, const char* total, const char* heard) {
    EXPECT(host_reload(path), "2");
    EXPECT(host_describe(LOUD), "water: 2!");
    EXPECT(host_get(METER, "name"), "gas");
    EXPECT(host_get(METER, "unit"), "1");
    EXPECT(host_get(METER, "moves"), "1");
    EXPECT(host_get(METER, "peer"), "/meter[1]");
    EXPECT(host_add(METER, 2), total);
    EXPECT(host_heard(), heard);
}

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    OK(host_load(argv[1], argc > 3));
    types();
    methods();
    properties();
    signals();
    tree();
    everything_survives_a_reload(argv[2], "46", "46 46 ");
    everything_survives_a_reload(argv[1], "48", "48 48 ");
    EXPECT(host_release(METER), "false");
    EXPECT(host_release(LOUD), "true");
    EXPECT(host_unload(), "unloaded meter; version 1 is held by 1 shop.Loud object");
    return failures == 0 ? 0 : 1;
}
