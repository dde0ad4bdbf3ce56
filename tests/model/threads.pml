// What both models share: memory with a store buffer for each thread (TSO), and stacks of frames.
// The including file defines THREADS and OWN_CELLS, and each thread has its index in `me`.
//
// Compile with -DFENCED for a machine without membarrier. In pin.pml each -DNO_* is a mutant, which
// may break both of that model's properties, so ONLY_DURING and ONLY_AT_END each check one.

#define DEPTH 3
#define SLOTS 12

#define TOP(t) (t)
#define FRAME(t, f) (THREADS + (t) * DEPTH + (f))
#define OWN(n) (THREADS + THREADS * DEPTH + (n))

// Cells that are written with plain stores. The other globals are ghosts, which only assertions
// read, or change by a locked instruction or under a mutex, and so never wait in a buffer.
byte memory[OWN(OWN_CELLS)];

typedef Buffer { byte size; byte cell[SLOTS]; byte value[SLOTS] }
Buffer buffer[THREADS];

hidden byte slot, other; // Scratch, within one step.

// A full buffer is an error, so the bound hides no behaviour.
inline store(to, what) {
    assert(buffer[me].size < SLOTS);
    buffer[me].cell[buffer[me].size] = to;
    buffer[me].value[buffer[me].size] = what;
    buffer[me].size++
}

// A thread sees its own latest store before the others do.
inline load(into, from) {
    into = memory[from];
    for (slot : 1 .. buffer[me].size) {
        into = (buffer[me].cell[slot - 1] == from -> buffer[me].value[slot - 1] : into)
    }
    skip
}

inline commit_oldest(t) {
    memory[buffer[t].cell[0]] = buffer[t].value[0];
    buffer[t].size--;
    for (slot : 1 .. buffer[t].size) {
        buffer[t].cell[slot - 1] = buffer[t].cell[slot];
        buffer[t].value[slot - 1] = buffer[t].value[slot]
    }
    buffer[t].cell[buffer[t].size] = 0;
    buffer[t].value[buffer[t].size] = 0
}

// A fence, which every locked instruction and mutex includes.
inline drain(t) {
    do
    :: buffer[t].size > 0 -> commit_oldest(t)
    :: else -> break
    od;
    skip
}

inline drain_all() {
    for (other : 0 .. THREADS - 1) { drain(other) }
    skip
}

// Stores reach memory in order, at any time. These come first, so that _pid is a thread's index.
active [THREADS] proctype store_buffer() {
end:
    do
    :: d_step { buffer[_pid].size > 0 -> commit_oldest(_pid) }
    od
}

// The half of heavy_barrier that acts on other threads, and light_barrier.
#ifdef FENCED
#define membarrier() skip
#define light_barrier() drain(me)
#else
#define membarrier() d_step { drain_all() }
#define light_barrier() skip
#endif

// push_frame. A store that is still in its buffer shows nothing, so one step can make both.
inline push_frame(gate) {
    atomic { store(FRAME(me, depth), gate); depth++; store(TOP(me), depth) }
#ifdef FENCED
    d_step { light_barrier() }
#endif
}

// The store in tn_leave. Without membarrier, tn_leave_slow always follows it with a fence.
inline pop_frame() { depth--; store(TOP(me), depth); light_barrier() }

// find_frame. The top and each frame are separate loads, and the thread runs on between them.
// `found` becomes the depth of the outermost frame that names one of the gates, or 0. Each gate is
// one bit, so that a set of gates is a mask.
inline frame_inside(t, gates) {
    do
    :: atomic {
           if
           :: found == 0 -> top = memory[TOP(t)]
           :: found > 0 && (memory[FRAME(t, found - 1)] & gates) -> top = 0; break
           :: else
           fi;
           if
           :: found < top -> found++
           :: else -> found = 0; top = 0; break
           fi
       }
    od
}

// The same as one condition, so that a poll can block and a deadlock is not a busy loop.
#define NAMES(t, f, gates) (memory[TOP(t)] > f && (memory[FRAME(t, f)] & gates))
#define INSIDE(t, gates) (NAMES(t, 0, gates) || NAMES(t, 1, gates) || NAMES(t, 2, gates))
