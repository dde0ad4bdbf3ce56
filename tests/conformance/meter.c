// meter.cpp, in C.
#include <inttypes.h>
#include <stdio.h>

#include <tenon/tenon.h>

typedef struct Device {
    tn_value name;
    int32_t moves;
} Device;

static void count_move(Device* device) { ++device->moves; }

static void check_peer(Device* device, tn_value peer) {
    (void)device;
    if (peer.as.object == tn_object_self()) tn_raise(tn_error_new(TN_FAILED, "not itself"));
}

typedef struct Plain {
    Device device;
    int64_t count;
    int16_t step;
    uint8_t unit;
    char text[64];
} Plain;

// False after raising.
static bool emit(const char* signal, int64_t number, tn_value* result) {
    const tn_value argument = tn_value_int(number);
    tn_error* error = NULL;
    if (tn_object_emit(tn_object_self(), signal, NULL, &argument, 1, result, &error) == TN_OK)
        return true;
    tn_raise(error);
    return false;
}

static int64_t add(Plain* plain, int64_t times) {
    const int64_t total = plain->count + times * plain->step;
    tn_value allowed;
    if (times < 0)
        tn_raise(tn_error_new(TN_FAILED, "times is negative"));
    else if (emit("allow", total, &allowed) && allowed.as.u)
        emit("changed", plain->count = total, NULL);
    return plain->count;
}

static tn_value describe(Plain* plain) {
    const tn_value name = plain->device.name;
    const int size = snprintf(plain->text, sizeof plain->text, "%.20s: %" PRId64,
                              name.as.data ? (const char*)name.as.data : "", plain->count);
    return tn_value_string(plain->text, (size_t)size);
}

static double scaled(Plain* plain, int8_t by) { return (double)plain->count / (by * by); }
static int64_t twice(Plain* plain) { return 2 * plain->count; }

static bool is_small(Plain* plain, int64_t total) {
    (void)plain;
    return total < 1000;
}

static bool unanimous(tn_value* total, tn_value result) { return (*total = result).as.u != 0; }

static tn_value describe_loudly(Plain* plain) {
    const size_t size = tn_value_size(describe(plain));
    plain->text[size] = '!';
    return tn_value_string(plain->text, size + 1);
}

TN_PLUGIN("meter", "1");

// clang-format off
TN_EXPORT("shop.Device",
          TN_ABSTRACT() TN_RELOADABLE() TN_STATE(Device) TN_ON_UNPARENT(count_move)
          TN_FIELD("name", "str", Device, name)
          TN_FIELD("moves", "i32", Device, moves)
          TN_WEAK_LINK("peer", "shop.Device") TN_LINK_CHECK(check_peer)
          TN_SIGNAL("changed", "void(i64)"));

TN_EXPORT("shop.Plain",
          TN_EXTENDS("shop.Device") TN_RELOADABLE() TN_STATE(Plain)
          TN_IMPLEMENTS("shop.Meter/1")
          TN_METHOD("add", "i64(i64)", add)
          TN_METHOD("describe", "str()", describe)
          TN_OWN_METHOD("scaled", "f64(i8)", scaled)
          TN_FIELD("count", "i64", Plain, count)
          TN_FIELD("step", "i16", Plain, step) TN_DEFAULT("2") TN_RANGE("1", "10")
          TN_FIELD("unit", "enum<shop.Unit>:u8{Litres=0,Gallons=1}", Plain, unit)
          TN_FRESH(Plain, text)
          TN_PROPERTY("twice", "i64") TN_GETTER(twice)
          TN_SIGNAL("allow", "bool(i64)") TN_ACCUMULATOR(unanimous)
          TN_LAST_HANDLER("allow", "bool(i64)", is_small));

TN_EXPORT("shop.Loud",
          TN_EXTENDS("shop.Plain") TN_RELOADABLE() TN_FINAL()
          TN_OVERRIDE("describe", "str()", describe_loudly));
// clang-format on
