// What a calling thread does during a reload: it enters gates, asks the keeper whether it may pass
// a closed one, and takes holds. reloader.pml is the other side, and reload.pml runs both.
//
// There are two plugins, A and B. Each has one gate and one object, which go by the plugin's name.
// Both objects have start and stop hooks, and A is the older.

#define A 1
#define B 2
#define THREADS 2

// Gates do not serialise callers, so an object's state has a counter for each thread.
#define COUNTERS (2 * THREADS)
#define COUNTER(object, t) ((object - 1) * THREADS + t)
#define HOLDS OWN(COUNTERS) // The count in Holds::word_.
#define OWN_CELLS (COUNTERS + 1)

#include "threads.pml"

// The values of Keeper::Phase, in their order. The model leaves out Finishing.
#define DRAINING 0
#define EMPTYING 1
#define STOPPING 2
#define MOVING 3
#define STARTING 4

// The closing and its keeper. These change under `closings_mutex`.
byte closed; // The gates that are closed.
bool closing_in_force;
byte phase = EMPTYING;
byte hook_object; // The object whose hook the reloader is running, or 0.
bool has_admitted, has_restarted;
bool excuses_own_threads = true;

// Each object's StartState, which changes under the object's own mutex.
bool started[3] = true;
bool paused[3], busy[3];

bool marked[THREADS];     // attention::watched
byte watched[THREADS];    // Thread::watched, as a depth; 0 is null.
bool giving_way[THREADS]; // The thread is in CallWatch::hold_this_thread.
bool reload_is_over;
bool door_is_closed;      // The flag in Holds::word_.
byte pending;             // Arena::pending_work
byte current = A;         // tn_type::current

// Ghosts.
byte running[3];  // The calls in each object, other than those of its own thread.
byte own_calls;   // The calls that A's own thread is making on A.
byte holders;     // The holds that have been granted.
byte is_new;      // The objects that have the new code and state.
byte updates[COUNTERS];

#define CALLER_VARIABLES byte depth, value, entered; bool passed, must_prepare, runs_hook

// ---- Starting and stopping an object: src/object/start_stop.cpp

// The first half of run_due_hooks. A hook is due if the object is started and paused, or neither.
// If another thread is in one of the object's hooks, this thread goes on without waiting.
inline claim_due_hook(object) {
    runs_hook = !busy[object] && started[object] == paused[object];
    busy[object] = busy[object] || runs_hook
}

// The second half, after the hook has returned.
inline finish_hook(object) {
    started[object] = started[object] ^ runs_hook;
    busy[object] = busy[object] && !runs_hook;
    runs_hook = false
}

// resume_object: waits for any running hook, ends the object's pause, and claims its start hook, all
// under one lock. The mutant TWO_LOCKS releases the lock before it claims the hook.
inline unpause(object) {
    if
    :: d_step {
           !SWITCH(TWO_LOCKS) && !busy[object];
           paused[object] = false; claim_due_hook(object)
       }
    :: d_step { SWITCH(TWO_LOCKS) && !busy[object] -> paused[object] = false }
        d_step { claim_due_hook(object) }
    fi
}

// Keeper::prepare. In these scenarios it only ever starts B, whose hooks make no calls.
inline prepare(object) {
    if
    :: (busy[object] || paused[object]) && !SWITCH(NO_PREPARING) ->
        has_restarted = true;
        unpause(object);
        d_step { finish_hook(object) }
    :: else
    fi
}

// ---- Who passes a closed gate: src/reload/keeper.cpp

// Keeper::is_in_the_way, as those of the gates in which a call by thread t must be waited for.
#define IN_THE_WAY(t, gates) (gates & ~(excuses_own_threads * HOME(t)))

// Keeper::is_already_inside, for the thread's first `outer` frames. The thread has taken a mutex
// since it pushed them, so they are in memory.
#define OUTER_CALL(f, outer) (outer > f && (memory[FRAME(me, f)] & IN_THE_WAY(me, closed)))
#define IS_ALREADY_INSIDE(outer) (OUTER_CALL(0, outer) || OUTER_CALL(1, outer))

// Keeper::judge. An object's own thread passes at once during the stop hook. It also passes during
// a start hook that has outlasted the grace period, which here any start hook may do.
#define ADMITS(outer) (IS_ALREADY_INSIDE(outer) && !SWITCH(NO_REENTRY) || \
                       phase == DRAINING && IS_WORKER(me) && !SWITCH(NO_DRAINING) || \
                       HOME(me) && hook_object == HOME(me) && !SWITCH(NO_OWN_PASSING))

// ask_to_pass. It decides under a mutex, and so in one step.
inline ask_to_pass(is_shut, outer) {
    drain(me);
    passed = !(is_shut) || ADMITS(outer);
    has_admitted = has_admitted || (is_shut) && passed
}

// sleep_at_gate. A sleeper asks again every few milliseconds, so it cannot miss a wake-up. Here it
// sleeps until the answer would be different, so that a deadlock is not a busy loop.
inline sleep_at_gate(is_shut) { !(is_shut) || ADMITS(depth) }

// ---- Entering and leaving: include/tenon/call.h and src/lifetime/entry.cpp

// The load in tn_leave, and CallWatch::call_has_ended. A thread whose slow call was watched gives
// way for a time, which is taken to be long enough for the reloader's next attempt.
inline attend(was_slow) {
#ifdef WATCH
    if
    :: marked[me] && depth < watched[me] ->
        d_step {
            drain(me);
            marked[me] = false; watched[me] = 0;
            giving_way[me] = was_slow && !SWITCH(NO_GIVING_WAY)
        }
        !giving_way[me] || reload_is_over
    :: else
    fi
#else
    skip
#endif
}

inline count_call(object, by) {
    if
    :: object == HOME(me) -> own_calls = own_calls + by
    :: else -> running[object] = running[object] + by
    fi;
    passed = false
}

inline leave(gate) { atomic { count_call(gate, -1); pop_frame() }; attend(IS_SLOW(me)) }
inline turn_back() { d_step { pop_frame() }; attend(false) }

// pass_or_wait. `passed` becomes its result. Only a frame that names an object can start it.
inline pass_or_wait(gate, has_object) {
    d_step {
        ask_to_pass(closed & gate, depth - 1);
        must_prepare = has_object && passed && (closed & gate) &&
                       phase > EMPTYING && gate != HOME(me)
    }
    if
    :: d_step { must_prepare -> must_prepare = false }; prepare(gate)
    :: passed && !must_prepare
    :: !passed -> turn_back(); d_step { drain(me) }; sleep_at_gate(closed & gate)
    fi
}

// tn_enter and wait_at_gate. The second load of a closed flag decides nothing that ask_to_pass
// would not.
inline enter(gate) {
    do
    :: push_frame(gate);
        if
        :: d_step { !(closed & gate) -> count_call(gate, 1) }; break
        :: closed & gate ->
            pass_or_wait(gate, true);
            if
            :: d_step { passed -> count_call(gate, 1) }; break
            :: !passed
            fi
        fi
    od
}

// try_enter_class. `entered` becomes the gate of the class, which must still be the type's current
// class after the thread has passed.
#define STILL_CURRENT (current == entered || SWITCH(NO_RECHECK))
inline enter_class() {
    do
    :: entered = current;
        push_frame(entered);
        if
        :: current == entered ->
            if
            :: closed & entered -> pass_or_wait(entered, false)
            :: else -> passed = true
            fi
        :: else -> passed = true
        fi;
        if
        :: d_step { passed && STILL_CURRENT -> count_call(entered, 1) }; break
        :: d_step { passed && !STILL_CURRENT -> passed = false }; turn_back()
        :: !passed
        fi
    od
}

// The body of a method. Its store, like any other, waits in the buffer. An object's own thread may
// make any number of calls, so the counters wrap around.
inline update(object) {
    atomic {
        load(value, OWN(COUNTER(object, me)));
        store(OWN(COUNTER(object, me)), (value + 1) % WRAP(me));
        value = 0;
        updates[COUNTER(object, me)] = (updates[COUNTER(object, me)] + 1) % WRAP(me)
    }
}

inline call(object) { enter(object); update(object); leave(object) }

// ---- Holds on plugin A: src/plugin/holds.cpp

// Holds::add raises the count and reads the door in one locked instruction. `passed` becomes true
// if the door was open. The mutant PLAIN_RAISE uses a plain load and store and then looks, so two
// threads can lose a hold between them. LOOK_FIRST looks before it raises the count.
inline add_hold() {
    if
    :: SWITCH(PLAIN_RAISE) ->
        d_step { load(value, HOLDS); store(HOLDS, value + 1); value = 0 }
        passed = !door_is_closed
    :: SWITCH(LOOK_FIRST) -> passed = !door_is_closed; d_step { drain(me); memory[HOLDS]++ }
    :: d_step {
           !SWITCH(PLAIN_RAISE) && !SWITCH(LOOK_FIRST);
           drain(me); memory[HOLDS]++; passed = !door_is_closed
       }
    fi
}

// Holds::withdraw. Only a mutant that has lost a hold can find the count at zero.
inline withdraw_hold() { drain(me); memory[HOLDS] = (memory[HOLDS] > 0 -> memory[HOLDS] - 1 : 0) }

// Holds::try_take. `has_hold` becomes its result.
inline try_hold() {
    add_hold();
    if
    :: d_step { passed -> passed = false; holders++; has_hold = true }
    :: d_step { !passed -> withdraw_hold() }
    fi
}

// Holds::take. The keeper judges a thread at the closed door as it would at a gate.
inline hold() {
    do
    :: add_hold();
        if
        :: d_step { !passed -> ask_to_pass(closing_in_force, depth) }
        :: passed
        fi;
        if
        :: d_step { passed -> passed = false; holders++ }; break
        :: d_step { !passed -> withdraw_hold() }; sleep_at_gate(closing_in_force)
        fi
    od
}

inline release_hold() { d_step { holders--; withdraw_hold() } }
