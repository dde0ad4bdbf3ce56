// Two threads, and reloads of the plugins that they call. Choose a scenario with -D:
//
//   PLAIN       both threads call A, and one re-enters it through B
//   WAITING     a call in A waits until the other thread has been through A
//   REPEATING   a thread makes one slow call after another until the reload is over
//   MUTUAL      A calls B and B calls A, while each is reloaded on its own
//   QUEUED      a worker, which closed gates admit for a time, runs work that the reload waits for
//   CREATING    a thread creates an object while the reload gives its type another class
//   OWN_THREAD  A's own thread keeps calling A, until the stop hook tells it to end and joins it
//   NEIGHBOUR   A and B are reloaded together, and A's hooks or its own thread call B
//   HOLDING     one thread uses hold() and the other try_hold(), and each then makes two calls
//   TOGETHER    A and B are reloaded together, while A calls B
//
// Every thread must finish, so a reload that cannot complete is an invalid end state or, if it
// retries for ever, a non-progress cycle. Compile with -DCYCLES to look for the latter.
//
// Compiling takes longer than most searches, so a mutant is chosen by an environment variable when
// the verifier runs. A mutant may break several properties, and ONLY names the one to check:
//
//   spin -DPLAIN -a reload.pml && gcc -o pan pan.c
//   export NO_CLOSE_BARRIER=1 ONLY=no_update_lost
//   ./pan -E && ./pan -r    # -E ignores deadlocks, and -r prints the steps to the violation.

// Spin rejects a plain function call in a condition, but accepts one whose name is in parentheses.
#define SWITCH(name) c_expr { (getenv)(#name) != 0 }
#define BREAKS(property, condition) \
    (!(condition) && c_expr { !(getenv)("ONLY") || !(strcmp)((getenv)("ONLY"), #property) })
#define require(property, condition) \
    if :: BREAKS(property, condition) -> assert(property) :: else fi

// The properties. Each is a variable that is always false, so that a failed assertion names it.
hidden byte no_call_while_stopped;    // Only an object's own thread calls it unless it is started.
hidden byte no_call_while_moving;     // Not even that thread calls it from the carry to the swap.
hidden byte stopped_before_moving;    // An object's data is carried only after its stop hook.
hidden byte no_move_while_held;       // Nothing is carried or swapped while a hold exists.
hidden byte no_move_before_work;      // Nor does that happen while queued work is pending.
hidden byte one_version;              // Nested calls, or calls under one hold, see one version.
hidden byte class_is_current;         // An object is never created from a class that was replaced.
hidden byte no_hook_before_giving_up; // A reload that gives up while waiting has run no hook.
hidden byte no_update_lost;           // In the end, each object has every update that was made.
hidden byte all_or_nothing;           // In the end, all objects run, and all are new or all old.

#if defined(WAITING) || defined(REPEATING)
#define WATCH
#elif !defined(MUTUAL)
#define MAY_FAIL // The reload may give up while it waits, or fail after it has stopped objects.
#endif

// HOME is Thread::home. The first thread stands for each thread that A starts, one after another.
#if defined(OWN_THREAD) || defined(NEIGHBOUR)
#define HOME(t) (t == 0 -> A : 0)
#else
#define HOME(t) 0
#endif
#define WRAP(t) (HOME(t) -> 2 : 8)

#ifdef QUEUED
#define IS_WORKER(t) (t == 1)
#else
#define IS_WORKER(t) false
#endif

#ifdef REPEATING
#define IS_SLOW(t) (t == 0)
#else
#define IS_SLOW(t) false
#endif

#include "gate.pml"

byte finished;
bool signalled;
bool has_thread = true, must_end; // These describe A's own thread.

// In NEIGHBOUR, HOOKS_CALL makes A's hooks call B, and THREAD_CALLS makes its own thread do so.
inline call_b_from_hook() {
#ifdef NEIGHBOUR
    if
    :: SWITCH(HOOKS_CALL) ->
        runs_hook = false; // The variable now stands for B's hook.
        prepare(B);
        running[B]++;
        d_step { running[B]--; runs_hook = true }
    :: else
    fi
#else
    skip
#endif
}

inline start_hook_of_a() {
#if defined(OWN_THREAD) || defined(NEIGHBOUR)
    d_step { must_end = false; has_thread = true }
#endif
    call_b_from_hook()
}

inline stop_hook_of_a() {
    call_b_from_hook();
#if defined(OWN_THREAD) || defined(NEIGHBOUR)
    must_end = true;
    !has_thread
#endif
}

#include "reloader.pml"

// Two calls that must see one version of A. They change nothing, which saves states.
inline call_twice() {
    enter(A); seen = is_new; leave(A);
    enter(A); atomic { require(one_version, seen == is_new); seen = 0 }; leave(A)
}

active proctype first() {
    byte me = 0, seen;
    CALLER_VARIABLES;
#if defined(PLAIN)
    enter(A); enter(B); call(A); leave(B); update(A); leave(A);
#elif defined(WAITING)
    enter(A); atomic { drain(me) }; signalled; leave(A);
#elif defined(REPEATING)
    do // A slow call outlasts any attempt. It ends only after the reloader has seen it.
    :: !reload_is_over -> enter(A); atomic { drain(me) }; marked[me] || reload_is_over; leave(A)
    :: else -> break
    od;
#elif defined(MUTUAL)
    enter(A); enter(B); leave(B); leave(A);
#elif defined(QUEUED)
    enter(A); atomic { drain(me); pending++; signalled = true }; leave(A);
#elif defined(CREATING)
    enter_class();
    atomic { require(class_is_current, entered == current) }
    leave(entered);
#elif defined(OWN_THREAD) || defined(NEIGHBOUR)
    do // The thread takes a mutex to see whether it must end.
    :: d_step { has_thread && !must_end && !reload_is_over -> drain(me) }
#ifdef OWN_THREAD
        call(A)
#else
        SWITCH(THREAD_CALLS) || must_end || reload_is_over;
        if
        :: SWITCH(THREAD_CALLS) -> enter(B); leave(B)
        :: else
        fi
#endif
    :: d_step { has_thread && must_end -> drain(me); has_thread = false }
        has_thread; // A start hook has started the next thread, which calls wait_for_closing.
        do
        :: d_step { ask_to_pass(closing_in_force, 0) }
            if
            :: d_step { passed -> passed = false }; break
            :: !passed -> sleep_at_gate(closing_in_force)
            fi
        od
    :: reload_is_over -> break
    od;
#elif defined(HOLDING)
    if
    :: hold(); call_twice()
    :: enter(A); hold(); seen = is_new; leave(A); // A call that is inside passes the closed door.
        enter(A); atomic { require(one_version, seen == is_new); seen = 0 }; leave(A)
    fi;
    release_hold();
#elif defined(TOGETHER)
    enter(A); enter(B);
    atomic { require(one_version, is_new == 0 || is_new == (A | B) && committed == is_new) }
    update(B); leave(B); update(A); leave(A);
#endif
    finished++
}

active proctype second() {
    byte me = 1, seen;
    bool has_hold;
    CALLER_VARIABLES;
#if defined(WAITING)
    call(A); d_step { drain(me); signalled = true }
#elif defined(MUTUAL)
    enter(B); enter(A); leave(A); leave(B);
#elif defined(QUEUED)
    signalled; call(A); d_step { drain(me); pending-- }
    call(A); // The reload does not wait for this work.
#elif defined(HOLDING)
    try_hold();
    if
    :: has_hold -> call_twice(); release_hold(); has_hold = false
    :: else -> enter(A); leave(A)
    fi;
#elif defined(NEIGHBOUR) || defined(TOGETHER)
    call(B);
#else
    call(A);
#endif
    finished++
}

// The mutant ONE_BY_ONE makes a separate reload of each plugin.
proctype reloader(byte plugins) {
    byte gates;
    RELOADER_VARIABLES;
    do
    :: d_step { plugins != 0 -> gates = (SWITCH(ONE_BY_ONE) && plugins & A -> A : plugins) }
        reload();
        plugins = plugins & ~gates
    :: d_step { plugins == 0 -> reload_is_over = true; finished++ }; break
    od
}

#ifdef MUTUAL
#define RELOADS 2
#else
#define RELOADS 1
#endif

#if defined(NEIGHBOUR) || defined(TOGETHER)
#define PLUGINS (A | B)
#else
#define PLUGINS A
#endif

#define IS_STOPPED(object) (!started[object] || busy[object])
#define CALLED_WHILE_STOPPED(object) (running[object] > 0 && IS_STOPPED(object))

// This process checks four of the properties in every state, and two at the end.
init {
    atomic {
        run reloader(PLUGINS);
#ifdef MUTUAL
        run reloader(B)
#endif
    }
    if
    :: BREAKS(no_call_while_stopped, !CALLED_WHILE_STOPPED(A) && !CALLED_WHILE_STOPPED(B)) ->
        assert(no_call_while_stopped)
    :: BREAKS(no_call_while_moving, !(moving & A && own_calls > 0)) -> assert(no_call_while_moving)
    :: BREAKS(no_move_while_held, !(moving & A && holders > 0)) -> assert(no_move_while_held)
    :: BREAKS(no_move_before_work, !(moving & A && pending > 0)) -> assert(no_move_before_work)
    :: d_step {
           finished == THREADS + RELOADS;
           drain_all();
           for (other : 0 .. COUNTERS - 1) {
               require(no_update_lost, memory[OWN(other)] == updates[other])
           }
           require(all_or_nothing, is_new == committed && !IS_STOPPED(A) && !IS_STOPPED(B) &&
                                   (committed == 0 || (committed & PLUGINS) == PLUGINS));
           skip
       }
    fi
}
