// What the suite asks of a host. host.c answers through the C API, host.cpp through the C++
// one, and host_python.c through Python. Objects are kept under small numbers. Each answer is text,
// which lasts until the next question: the result, or "error CODE: MESSAGE".
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HOST_OBJECTS = 4 };

const char* host_load(const char* path, bool is_isolated);
const char* host_reload(const char* path); // The number of objects that moved.
const char* host_unload(void);             // The report.
const char* host_types(const char* base);

const char* host_create(int object, const char* type);
const char* host_release(int object); // Whether a weak reference still gives it.
const char* host_is(int object, const char* type);
const char* host_members(int object);

// Through the interface shop.Meter/1.
const char* host_add(int object, int64_t times);
const char* host_describe(int object);

const char* host_call(int object, const char* method, double argument);
const char* host_get(int object, const char* property);
const char* host_set(int object, const char* property, const char* text);
const char* host_attach(int object, const char* name); // To the root. Gives the path.
const char* host_unparent(int object);

// A handler of `changed` or `notify`, or of `allow` that answers whether the total is even.
const char* host_connect(int object, const char* signal);
const char* host_heard(void); // What the handlers have been told since the last time.

#ifdef __cplusplus
}
#endif
