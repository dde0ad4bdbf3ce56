// A host that passes each question on to tests/python/conformance_test.py, which loads the suite as
// a library.
#include "host.h"

typedef const char* (*host_answer)(const char* question, int object, const char* text,
                                   const char* more, double number);

host_answer python_answers;

const char* host_load(const char* path, bool is_isolated) {
    return python_answers("load", 0, path, "", is_isolated);
}
const char* host_reload(const char* path) { return python_answers("reload", 0, path, "", 0); }
const char* host_unload(void) { return python_answers("unload", 0, "", "", 0); }
const char* host_types(const char* base) { return python_answers("types", 0, base, "", 0); }
const char* host_create(int object, const char* type) {
    return python_answers("create", object, type, "", 0);
}
const char* host_release(int object) { return python_answers("release", object, "", "", 0); }
const char* host_is(int object, const char* type) {
    return python_answers("is", object, type, "", 0);
}
const char* host_members(int object) { return python_answers("members", object, "", "", 0); }
const char* host_add(int object, int64_t times) {
    return python_answers("add", object, "", "", (double)times);
}
const char* host_describe(int object) { return python_answers("describe", object, "", "", 0); }
const char* host_call(int object, const char* method, double argument) {
    return python_answers("call", object, method, "", argument);
}
const char* host_get(int object, const char* property) {
    return python_answers("get", object, property, "", 0);
}
const char* host_set(int object, const char* property, const char* text) {
    return python_answers("set", object, property, text, 0);
}
const char* host_attach(int object, const char* name) {
    return python_answers("attach", object, name, "", 0);
}
const char* host_unparent(int object) { return python_answers("unparent", object, "", "", 0); }
const char* host_connect(int object, const char* signal) {
    return python_answers("connect", object, signal, "", 0);
}
const char* host_heard(void) { return python_answers("heard", 0, "", "", 0); }
