// The pin protocol of src/lifetime/pin_count.cpp: two threads use a generation with one class while
// a third unloads it. Choose a scenario with -D:
//
//   HANDING   one thread creates an object, and the other destroys it
//   DROPPING  each thread destroys an object that was made before the start
//   MIXED     one thread creates an object and destroys it, while the other calls an older one,
//             takes a Pin in a nested call, destroys that object and drops the Pin

#define CLASS 1
#define THREADS 3
#define USERS 2 // The unloader pushes no frame and has no cache.

#define OWN_CELLS (USERS + 1)
#define BALANCE(t) OWN(t) // Pool::Cache::balance, modulo 256.
#define WITHDRAWN OWN(USERS)

#include "threads.pml"

bool published = true;  // tn_type::current
bool flagged[THREADS];  // attention::collect
bool locked;            // owners_mutex, which guards the next three.
byte reported[USERS];
short pins;
bool enlisted;

// Ghosts.
byte holders; // Live objects and Pins.
byte running; // Calls that use the class or its code.
byte closes;

#define VARIABLES byte depth, value, thread, top, found; bool any, unsure, idle, made

inline lock() { d_step { !locked -> locked = true; drain(me) } }
inline unlock() { drain(me); locked = false }

// Pool::Cache::take_change. The lock has drained this thread's buffer, so any balance comes from memory.
inline report(t) {
    pins = pins + (memory[BALANCE(t)] - reported[t] + 384) % 256 - 128;
    reported[t] = memory[BALANCE(t)]
}

inline enlist_if_unpinned() { enlisted = enlisted || pins == 0 }

// flag_threads. `any` becomes its result.
inline flag_threads_inside() {
    do
    :: thread < USERS ->
        frame_inside(thread, CLASS);
        atomic {
            if
            :: found > 0 ->
                any = true;
#ifndef NO_FLAGGING
                unsure = unsure || !flagged[thread] && thread != me;
                flagged[thread] = true
#endif
            :: else
            fi;
            found = 0; thread++
        }
    :: d_step { thread == USERS && unsure -> thread = 0; any = false; unsure = false }
#ifndef NO_FLAG_BARRIER
        membarrier()
#endif
    :: d_step { thread == USERS && !unsure -> thread = 0 }; break
    od;
    skip
}

// PinCount::collect and take_unused. With one owner, a second turn of the loop would find nothing.
inline collect() {
    lock();
    if
    :: enlisted && pins == 0 -> flag_threads_inside()
    :: else
    fi;
    d_step {
        idle = enlisted && pins == 0 && !any;
        enlisted = enlisted && any;
        any = false;
        unlock()
    }
    if
    :: d_step { idle -> idle = false; closes++ } // Owner::finish
    :: !idle
    fi
}

// The load in tn_leave, and tn_leave_slow.
inline attend() {
    if
    :: flagged[me] -> d_step { drain(me); flagged[me] = false }; collect()
    :: else
    fi
}

// No gate is closed here, so tn_enter only pushes.
inline enter() { push_frame(CLASS); running++ }
inline leave() { d_step { running--; pop_frame() }; attend() }

// Pool::take or give_back, and PinCount::note_change.
inline change_share(by) {
    d_step {
        holders = holders + by;
        load(value, BALANCE(me));
        store(BALANCE(me), (value + 256 + by) % 256);
        value = 0
    }
#ifdef FENCED
    d_step { light_barrier() }
#endif
#ifndef NO_SETTLING
    if
    :: memory[WITHDRAWN] ->
        d_step {
            !locked;
            drain(me);
            report(me);
            enlist_if_unpinned();
            flagged[me] = flagged[me] || pins == 0
        }
    :: else
    fi
#endif
}

// tn_type_create. The class may be gone by the time that the frame is pushed, so try_enter_class
// reads the type again before it touches the class.
inline create() {
    if
    :: published ->
        push_frame(CLASS);
        if
#ifdef NO_RECHECK
        :: d_step { running++; made = true }; change_share(1)
#else
        :: d_step { published -> running++; made = true }; change_share(1)
        :: !published
#endif
        fi;
        d_step { running = running - made; pop_frame() }
        attend()
    :: else
    fi
}

// release_last_reference and Arena::free_header
inline destroy() { enter(); change_share(-1); leave() }

// Pin::attach
inline attach_pin() { d_step { !locked -> drain(me); pins++; holders++ } }

// Pin::~Pin. `withdrawn_` changes under the same mutex.
inline drop_pin() {
    d_step {
        !locked;
        drain(me);
        pins--; holders--;
        value = memory[WITHDRAWN];
        enlisted = enlisted || value && pins == 0
    }
    if
    :: d_step { value -> value = 0 }; collect()
    :: !value
    fi
}

byte finished;
bool handed, has_object;

proctype first(byte me) {
    VARIABLES;
#if defined(HANDING)
    create();
    d_step { drain(me); has_object = made; handed = true }
#elif defined(DROPPING)
    destroy();
#elif defined(MIXED)
    create();
    if
    :: made -> destroy()
    :: else
    fi;
#endif
    finished++
}

proctype second(byte me) {
    VARIABLES;
#if defined(HANDING)
    handed;
    if
    :: has_object -> destroy()
    :: else
    fi;
#elif defined(DROPPING)
    destroy();
#elif defined(MIXED)
    enter(); enter(); attach_pin(); leave(); leave();
    destroy();
    drop_pin();
#endif
    finished++
}

// tn_plugin::unload_if_unwanted, Generations::retire and Owner::withdraw
proctype unloader(byte me) {
    VARIABLES;
    published = false;
    lock();
    d_step { store(WITHDRAWN, true) }
    d_step { drain(me) } // The fence in heavy_barrier, which the mutant keeps.
#ifndef NO_WITHDRAW_BARRIER
    membarrier();
#endif
    d_step { report(0) }
    d_step { report(1); enlist_if_unpinned(); unlock() }
    collect();
    finished++
}

init {
    bool unmapped_only_when_idle, closed_exactly_once;
    atomic {
#if defined(DROPPING)
        holders = 2;
#elif defined(MIXED)
        holders = 1;
#endif
        memory[BALANCE(0)] = holders;
        run first(0); run second(1); run unloader(2)
    }
    if
#ifndef ONLY_AT_END
    :: d_step { closes > 0 && holders + running > 0 -> assert(unmapped_only_when_idle) }
#endif
    :: d_step {
           finished == THREADS;
           closed_exactly_once = closes == 1;
#ifndef ONLY_DURING
           assert(closed_exactly_once)
#endif
       }
    fi
}
