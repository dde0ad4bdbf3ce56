// Leaves code of its own where Tenon cannot see it, and may clean up.
#define _POSIX_C_SOURCE 200809L // NOLINT(*-reserved-identifier)
#include <pthread.h>
#include <signal.h>

#include <tenon/tenon.h>

#include "journal.h"

#if defined(OWN_THREAD)

static pthread_t thread;

static void* body(void* nothing) {
    journal("waiting");
    journal("called");
    return nothing;
}
static void set_up(void) { pthread_create(&thread, NULL, body, NULL); }
static void clean_up(void) { pthread_detach(thread); }

#elif defined(KEY_DESTRUCTOR)

static pthread_key_t key;

static void destroy(void* event) { journal(event); }
static void set_up(void) {
    pthread_key_create(&key, destroy);
    pthread_setspecific(key, "called");
}
static void clean_up(void) {}

#else

// NOLINTNEXTLINE(*-signal-handler): the test raises it itself.
static void handle(int number) { journal(number == SIGUSR2 ? "called" : ""); }
static void set_up(void) { signal(SIGUSR2, handle); }
static void clean_up(void) {
#ifdef CLEANS_UP
    signal(SIGUSR2, SIG_IGN);
#endif
}

#endif

TN_PLUGIN("loose_end", "1");
TN_PLUGIN_INIT(set_up);
TN_PLUGIN_SHUTDOWN(clean_up);
#ifdef CLEANS_UP
TN_CLEANS_UP();
#endif
