// What the reloading thread does: src/reload/waiting.cpp, pause.cpp and reload.cpp. It replaces the
// plugins in the mask `gates`, and reload.pml supplies the bodies of the hooks.
//
// This thread needs no store buffer, because a mutex drains its stores before it reads any frame,
// and before it reopens. It needs no frames either, because the keeper always lets it pass.

// Ghosts.
byte moving;    // The objects whose data is being carried over, or whose states are being swapped.
byte committed; // The plugins whose reload has succeeded.

#define RELOADER_VARIABLES \
    byte top, found, object, spare[COUNTERS], updates_at_swap; \
    bool runs_hook, has_run_hook, has_landed, has_failed, gave_up_early

// Waiting::is_vacant. `found` becomes 0 if it is true.
inline look_for_calls() {
    frame_inside(0, IN_THE_WAY(0, gates));
    if
    :: found == 0 -> frame_inside(1, IN_THE_WAY(1, gates))
    :: else
    fi
}
#define IS_VACANT (!INSIDE(0, IN_THE_WAY(0, gates)) && !INSIDE(1, IN_THE_WAY(1, gates)))

// ---- Waiting

// Follows a poll that has failed during an attempt. Either the condition comes true in time, or the
// attempt fails.
//
// The reloader may also choose to wait for as long as it takes. That must not deadlock, unless the
// scenario has a call that only reopening can end. The search for livelock assumes that short calls
// end in time, in all attempts but one.
inline wait_briefly(condition) {
    if
    :: skip;
        if
        :: condition
#ifdef WATCH
        :: timeout && !SWITCH(NO_REOPENING) -> goto reopen
#endif
        fi
#ifdef CYCLES
    :: d_step { !gave_up_early -> gave_up_early = true }; goto reopen
#else
    :: !SWITCH(NO_REOPENING) -> goto reopen
#endif
    fi
}

// Waiting::shut_everyone_out. It goes to `reopen` if it fails. The code makes three rounds at most,
// and this makes any number.
inline shut_everyone_out() {
#ifdef HOLDING
    door_is_closed = true;
    if
    :: memory[HOLDS] > 0 -> wait_briefly(memory[HOLDS] == 0)
    :: else
    fi;
#endif
#ifdef QUEUED
    if
    :: phase = DRAINING // The objects have pending work, or queues of their own.
    :: pending == 0
    fi;
#endif
    closed = closed | gates; // ClosedGates::close
    if
    :: d_step { !SWITCH(NO_CLOSE_BARRIER) -> membarrier() }
    :: SWITCH(NO_CLOSE_BARRIER)
    fi;
    do
    ::
#ifdef QUEUED
        if
        :: pending > 0 -> phase = DRAINING; wait_briefly(pending == 0) // Waiting::drain_work
        :: else
        fi;
        phase = EMPTYING;
#endif
        do
        :: look_for_calls();
            if
            :: d_step { found > 0 -> found = 0 }; wait_briefly(IS_VACANT)
            :: found == 0 -> break
            fi
        od;
        // The calls that have just ended may have left work or holds behind.
        if
        :: pending == 0 && memory[HOLDS] == 0 || SWITCH(NO_RECOUNT) -> break
        :: else ->
            if
            :: skip
            :: goto reopen
            fi
        fi
    od
}

// CallWatch::look, for one thread. The mark may arrive after the call has ended.
inline watch_call(t) {
    frame_inside(t, gates);
    atomic {
        watched[t] = (found > watched[t] -> found : watched[t]);
        marked[t] = marked[t] || found > 0;
        found = 0
    }
}

// Waiting::look and seems_ready: the gates stay open until the watched calls have ended. That only
// delays the next attempt, so leaving it out allows more schedules in far fewer states. It is kept
// where the reload needs it in order to complete.
inline wait_with_open_gates() {
#ifdef WATCH
    if
    :: SWITCH(NO_WATCH)
    :: else ->
        watch_call(0);
        watch_call(1);
        !(marked[0] && INSIDE(0, gates));
        !(marked[1] && INSIDE(1, gates))
    fi
#else
    skip
#endif
}

// ---- Stopping and starting

// Pause::wait_for_admitted_calls, with no deadline.
inline wait_for_admitted_calls() {
    if
    :: d_step { has_admitted -> has_admitted = false }
        do
        :: look_for_calls();
            if
            :: d_step { found > 0 -> found = 0 }; IS_VACANT
            :: found == 0 -> break
            fi
        od;
        skip
    :: !has_admitted
    fi
}

// One round of the loop in Pause::stop_objects, which stops the objects newest first.
inline stop_started_objects() {
    d_step { phase = STOPPING; has_restarted = false; object = (gates & B -> B : A) }
    do
    :: object & gates ->
        wait_for_admitted_calls();
        d_step { paused[object] = true; hook_object = object }
        d_step { claim_due_hook(object); has_run_hook = true }
        if
        :: runs_hook && object == A -> stop_hook_of_a()
        :: else
        fi;
        d_step { finish_hook(object) }
        d_step { hook_object = 0; object-- }
    :: d_step { !(object & gates) -> object = 0 }; break
    od;
    wait_for_admitted_calls() // Pause::finish_own_work
}

// Pause::stop_objects. It repeats until no call has started an object again, and in the end waits
// even for the objects' own threads.
inline stop_objects() {
    do
    :: stop_started_objects();
        d_step { excuses_own_threads = false; has_admitted = has_admitted || !has_restarted }
        wait_for_admitted_calls();
        if
        :: d_step { !has_restarted || SWITCH(NO_SECOND_STOP) -> phase = MOVING }; break
        :: d_step { has_restarted && !SWITCH(NO_SECOND_STOP) -> excuses_own_threads = true }
        fi
    od
}

// Pause::stop_new_states
inline stop_new_states() {
    do
    :: stop_started_objects();
        if
        :: d_step { !has_restarted -> phase = MOVING }; break
        :: has_restarted
        fi
    od
}

// The reload may fail here, unless it has already failed and is going back.
inline may_fail() {
#ifdef MAY_FAIL
    if
    :: d_step { !has_failed -> has_failed = true; object = 0 }; goto go_back
    :: skip
    fi
#else
    skip
#endif
}

// Pause::start_objects and restart_old_states, oldest first. A start hook that fails leaves its
// object stopped, as if it had not run.
inline start_objects() {
    atomic { excuses_own_threads = true; phase = STARTING; object = (gates & A -> A : B) }
    do
    :: object & gates ->
        may_fail();
        hook_object = object;
        unpause(object);
        if
        :: runs_hook && object == A -> start_hook_of_a()
        :: else
        fi;
        d_step { finish_hook(object) }
        d_step { hook_object = 0; object = object * 2 }
    :: d_step { !(object & gates) -> object = 0 }; break
    od;
    may_fail()
}

// ---- Moving

#define OBJECT_OF(counter) (counter / THREADS + 1)

// ClassMove::carry_data
inline carry_data() {
    atomic {
        require(stopped_before_moving, !(gates & A && started[A] || gates & B && started[B]));
        moving = moving | gates;
        for (other : 0 .. COUNTERS - 1) {
            spare[other] = (OBJECT_OF(other) & gates -> memory[OWN(other)] : 0)
        }
        skip
    }
}

// ClassMove::swap, for all the objects. A second swap undoes the first, and so discards what A's
// own thread has done to the new state. It must discard nothing else.
inline swap() {
    for (other : 0 .. COUNTERS - 1) {
        if
        :: OBJECT_OF(other) & gates ->
            slot = memory[OWN(other)]; memory[OWN(other)] = spare[other]; spare[other] = slot
        :: else
        fi
    }
    if
    :: HOME(0) && !(is_new & A) -> updates_at_swap = updates[COUNTER(A, 0)]
    :: HOME(0) && (is_new & A) -> updates[COUNTER(A, 0)] = updates_at_swap
    :: else
    fi;
    is_new = is_new ^ gates;
    moving = moving & ~gates
}

// Reload::replace_states and go_back.
inline replace_states() {
    stop_objects();
    carry_data();
    may_fail();
    wait_for_admitted_calls();
    d_step { swap() }
start:
    start_objects();
    atomic { // Reload::commit
        committed = (has_failed -> committed : committed | gates);
#ifdef CREATING
        current = (has_failed -> A : B)
#endif
    }
#ifdef MAY_FAIL
    goto reopen;
go_back:
    if
    :: (is_new & gates) && !SWITCH(NO_SWAP_BACK) ->
        stop_new_states();
        moving = moving | gates;
        d_step { swap() }
    :: else -> moving = moving & ~gates
    fi;
    goto start
#endif
}

// Waiting::run and attempt. The first attempt comes at once, and the deadline may pass after any
// attempt that has failed.
inline reload() {
    if
    :: d_step { SWITCH(STOP_FIRST) -> paused[A] = true; started[A] = false; has_run_hook = true }
    :: !SWITCH(STOP_FIRST)
    fi;
    do
    :: d_step { !closing_in_force || SWITCH(NO_TURNS) -> closing_in_force = true } // ClosedGates
        shut_everyone_out();
        has_landed = true;
        replace_states();
reopen:
#ifdef HOLDING
        door_is_closed = false;
#endif
        atomic { // ~ClosedGates. The keeper is reset here too, since each reload has its own.
            closed = closed & ~gates; closing_in_force = false;
            phase = EMPTYING; has_restarted = false;
            has_admitted = has_admitted && !has_landed;
            giving_way[0] = false
        }
        if
        :: has_landed -> break
#ifdef MAY_FAIL
        :: d_step { !has_landed -> require(no_hook_before_giving_up, !has_run_hook) }; break
#endif
        :: !has_landed -> wait_with_open_gates()
        fi
    od;
    atomic { // Forgetting what is no longer needed saves states.
        has_landed = false; has_failed = false; has_run_hook = false; updates_at_swap = 0;
        spare[0] = 0; spare[1] = 0; spare[2] = 0; spare[3] = 0
    }
}
