// Each type misbehaves in its own way, and the texts would do harm if they were taken for code.
#include <stdlib.h>
#include <unistd.h>

#include <tenon/tenon.h>

static tn_object* hoard;

static void crash(void* state) {
    (void)state;
    abort();
}

static void hang(void* state) {
    (void)state;
    for (;;) pause();
}

static void leave(void* state) {
    (void)state;
    _exit(0);
}

static void refuse(void* state) {
    (void)state;
    tn_raise(tn_error_new(TN_FAILED, "no \x1b[31mway"));
}

static void keep_self(void* state) {
    (void)state;
    hoard = tn_object_retain(tn_object_self());
}

// clang-format off
TN_PLUGIN("unruly", "1\"\\");
TN_EXPORT("unruly.Crash", TN_CONSTRUCTOR(crash));
TN_EXPORT("unruly.Hang", TN_DESTRUCTOR(hang));
TN_EXPORT("unruly.Leave", TN_CONSTRUCTOR(leave));
TN_EXPORT("unruly.Refuse", TN_CONSTRUCTOR(refuse));
TN_EXPORT("unruly.Hoard", TN_ON_POST_INIT(keep_self));
TN_EXPORT("unruly.\"];x\\N&lt;",
          TN_DESCRIPTION("caf\xc3\xa9 \x1b]0;title\a\nline \xff \xc2\x9b \xe2\x80\xae\xe2\x80\xac end\xe2"));
// clang-format on
