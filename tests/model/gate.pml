// The gate protocol of src/gate/gate.cpp. reload.pml runs it.
//
// Each plugin has one gate and one object. A reloader needs no store buffer, because a mutex drains
// its stores before it reads any frame, and before it reopens.

#define A 1
#define B 2
#define THREADS 2

// Gates do not serialise callers, so the object's state has a counter for each.
#define OWN_CELLS (2 * THREADS)
#define STATE(gate, t) OWN((gate - 1) * THREADS + t)

#include "threads.pml"

bool closed[3];
bool closing_in_force, admits_queue_workers;
bool asleep[THREADS];  // The closing that the thread waits for has not ended.
bool marked[THREADS];  // attention::watched
byte watched[THREADS]; // Thread::watched, as a depth; 0 is null.
byte pending;          // Arena::pending_work
byte current = A;      // tn_type::current

// Ghosts.
byte running[3], updates[OWN_CELLS];
bool swapping[3];

#define CALLER_VARIABLES byte depth, count, entered; bool passed, drains_queues

// The load in tn_leave, and the part of tn_leave_slow that ends a watch.
inline attend() {
    if
    :: !marked[me]
    :: marked[me] ->
        if
        :: depth < watched[me] -> d_step { drain(me); marked[me] = false }
        :: else
        fi
    fi
}

inline turn_back() { d_step { pop_frame() }; attend() }
inline leave(gate) { atomic { running[gate]--; pop_frame() }; attend() }

// The buffer has been drained, so memory has the thread's own frames.
#ifdef NO_REENTRY
#define REENTERS false
#else
#define REENTERS (depth > 1 && closed[memory[FRAME(me, 0)]] || \
                  depth > 2 && closed[memory[FRAME(me, 1)]])
#endif

// pass_or_wait. Flags change only under the mutex, so the decision is one step.
inline pass_or_wait(gate) {
    d_step {
        drain(me);
        asleep[me] = closed[gate] && !REENTERS && !(admits_queue_workers && drains_queues);
        passed = !asleep[me]
    }
    if
    :: passed
    :: else -> turn_back(); d_step { drain(me) }; !asleep[me]
    fi
}

// tn_enter and wait_at_gate. The second load of a closed flag decides nothing that pass_or_wait
// would not.
inline enter(gate) {
    do
    :: push_frame(gate);
        if
        :: d_step { !closed[gate] -> running[gate]++ }; break
        :: closed[gate] ->
            pass_or_wait(gate);
            if
            :: d_step { passed -> passed = false; running[gate]++ }; break
            :: !passed
            fi
        fi
    od
}

// try_enter_class. `entered` becomes the gate. enter_class_quickly succeeds by the same loads.
inline enter_class() {
    do
    :: entered = current;
        push_frame(entered);
        if
        :: current == entered ->
            if
            :: closed[entered] -> pass_or_wait(entered)
            :: else -> passed = true
            fi
        :: else -> passed = true
        fi;
        if
#ifdef NO_RECHECK
        :: d_step { passed -> passed = false; running[entered]++ }; break
#else
        :: d_step { passed && current == entered -> passed = false; running[entered]++ }; break
        :: d_step { passed && current != entered -> passed = false }; turn_back()
#endif
        :: !passed
        fi
    od
}

// A method. Its store, like any other, waits in the buffer.
inline update(gate) {
    atomic {
        load(count, STATE(gate, me));
        store(STATE(gate, me), count + 1);
        count = 0;
        updates[STATE(gate, me) - OWN(0)]++
    }
}

// ClosedGates::close
inline close(gate) {
    atomic {
#ifndef NO_DOOR
        !closing_in_force;
#endif
        closing_in_force = true; admits_queue_workers = true; closed[gate] = true
    }
#ifndef NO_CLOSE_BARRIER
    membarrier()
#endif
}

// ClosedGates::reopen
inline reopen(gate) {
    atomic { closed[gate] = false; closing_in_force = false; asleep[0] = false; asleep[1] = false }
}

// watch_calls_inside. The mark may arrive after the call has ended.
inline watch_call(t, gate) {
    frame_inside(t, gate);
    watched[t] = (found -> found : watched[t]);
    atomic { marked[t] = marked[t] || found > 0; found = 0 }
}

// One poll of count_threads_inside and `pending`. Goes to `occupied` if it fails.
inline look(gate) {
    frame_inside(0, gate);
    if
    :: atomic { found > 0 -> found = 0; goto occupied }
    :: else -> frame_inside(1, gate)
    fi;
    if
    :: atomic { found > 0 || pending > 0 -> found = 0; goto occupied }
    :: else
    fi
}

// The constructor of ClosedGates, with no deadline.
//
// An interval may end whenever a poll fails. Intervals grow, so that happens only finitely often;
// the search for livelock allows it once. An interval that is long enough ends only if every thread
// is blocked, and that is a deadlock unless the scenario has a call that waits for another thread.
inline close_gates(gate) {
    do
    :: close(gate);
polling:
        look(gate);
        if
        :: atomic { admits_queue_workers -> admits_queue_workers = false } // shut_out_queue_workers
#ifdef NO_SECOND_LOOK
            break
#else
            goto polling
#endif
        :: else -> break
        fi;
occupied:
        if
        :: skip;
            if
            :: !INSIDE(0, gate) && !INSIDE(1, gate) && pending == 0 -> goto polling
#if defined(WAITING) && !defined(NO_REOPENING)
            :: timeout
#endif
            fi
#ifdef CYCLES
        :: atomic { !gave_up_early -> gave_up_early = true }
#elif !defined(NO_REOPENING)
        :: skip
#endif
        fi;
#ifdef WATCH
        watch_call(0, gate);
        watch_call(1, gate);
        reopen(gate);
        !(marked[0] && INSIDE(0, gate)); // is_watched_call_inside
        !(marked[1] && INSIDE(1, gate))
#else
        reopen(gate)
#endif
    od
}
