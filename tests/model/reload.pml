// Two callers, and reloads of the plugins that they call. Choose a scenario with -D:
//
//   PLAIN     both call A, and one re-enters it through B
//   WAITING   a call in A waits until the other thread has been through A
//   MUTUAL    A calls B and B calls A, while both reload
//   QUEUED    a worker, which closed gates admit for a time, runs work that the reload waits for
//   CREATING  a thread creates an object while the reload gives its type another class
//
// Every thread must finish, so a reload that cannot complete is an invalid end state or, if it
// retries for ever, a non-progress cycle.

// The watch only delays the next attempt. Leaving it out allows more schedules in a twentieth of
// the states, so it is kept only where the reload needs it to complete.
#if defined(WAITING) && !defined(NO_WATCH)
#define WATCH
#endif

#include "gate.pml"

#ifdef MUTUAL
#define RELOADS 2
#else
#define RELOADS 1
#endif

byte finished;
bool signalled;

inline call(gate) { enter(gate); update(gate); leave(gate) }

active proctype first() {
    byte me = 0;
    bool class_is_current;
    CALLER_VARIABLES;
#if defined(PLAIN)
    enter(A); enter(B); call(A); leave(B); update(A); leave(A);
#elif defined(WAITING)
    enter(A); atomic { drain(me) }; signalled; leave(A);
#elif defined(MUTUAL)
    enter(A); call(B); leave(A);
#elif defined(QUEUED)
    enter(A); atomic { drain(me); pending++; signalled = true }; leave(A);
#elif defined(CREATING)
    enter_class();
    atomic { class_is_current = entered == current; assert(class_is_current) }
    leave(entered);
#endif
    finished++
}

active proctype second() {
    byte me = 1;
    CALLER_VARIABLES;
#if defined(PLAIN)
    call(A); call(A);
#elif defined(WAITING)
    call(A); d_step { drain(me); signalled = true }
#elif defined(MUTUAL)
    enter(B); call(A); leave(B);
#elif defined(QUEUED)
    drains_queues = true;
    signalled; call(A); d_step { drain(me); pending-- }
    call(A); // Work that the reload does not wait for.
#elif defined(CREATING)
    call(A);
#endif
    finished++
}

// Reload::run
proctype reloader(byte gate) {
    byte top, found, copy[THREADS];
    bool gave_up_early;
    close_gates(gate);
    atomic { // ClassMove::carry_data
        swapping[gate] = true;
        copy[0] = memory[STATE(gate, 0)]; copy[1] = memory[STATE(gate, 1)]
    }
    d_step { // ClassMove::swap and tn_plugin::publish
        memory[STATE(gate, 0)] = copy[0]; memory[STATE(gate, 1)] = copy[1];
        copy[0] = 0; copy[1] = 0;
#ifdef CREATING
        current = B;
#endif
        swapping[gate] = false
    }
    reopen(gate);
    finished++
}

#define OVERLAPS(gate) (swapping[gate] && running[gate] > 0)

init {
    bool no_call_during_swap, no_update_lost;
    atomic {
        run reloader(A);
#ifdef MUTUAL
        run reloader(B)
#endif
    }
    if
#ifndef ONLY_AT_END
    :: d_step { OVERLAPS(A) || OVERLAPS(B) -> assert(no_call_during_swap) }
#endif
    :: d_step {
           finished == THREADS + RELOADS;
#ifndef ONLY_DURING
           drain_all();
           for (other : 0 .. OWN_CELLS - 1) {
               no_update_lost = memory[OWN(other)] == updates[other];
               assert(no_update_lost)
           }
#endif
           skip
       }
    fi
}
