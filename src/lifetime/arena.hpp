// An arena holds objects that run the same code: it is their gate and their allocator. Each class
// is an arena, and each plugin or host has further arenas for its functions, boxes, tasks and
// threads.
#pragma once

#include <string>

#include <tenon/type.h>

#include "lifetime/pin_count.hpp"
#include "lifetime/pool.hpp"

namespace tenon::core {

// `no_shortcuts` is an empty table for calls by name. Its only entry never matches a call, because
// it asks for SIZE_MAX arguments.
inline constexpr tn_shortcut vacant_shortcut{0, SIZE_MAX, nullptr, nullptr, nullptr, 0, {}};
inline constexpr tn_shortcuts no_shortcuts{&vacant_shortcut, 0};

class Arena : public tn_gate {
public:
    // An arena of the kind Threads has no objects. Threads that a plugin starts through Tenon run
    // inside its gate, which is never closed.
    enum class Kind : std::uint8_t { Instances, Functions, Boxes, Tasks, Threads };

    // Drops what seems to be the last reference to one of the arena's objects. Destroys the object
    // if that reference really is the last, which it checks with release_last_reference().
    using Deleter = void (*)(Object& object) noexcept;

    Arena(Kind of_kind, std::string named, PinCount& code, tn_runtime* in, Deleter deletes)
        : tn_gate{}, kind(of_kind), deleter(deletes), name(std::move(named)), runtime(in),
          code_(&code) {
        methods = no_shortcuts;
    }
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    virtual ~Arena() = default;

    static Arena& of(const tn_gate* gate) noexcept {
        return static_cast<Arena&>(*const_cast<tn_gate*>(gate));
    }
    static Arena& of(const tn_object& object) noexcept { return of(object.gate); }

    // Returns the pin count of the plugin or host whose code the arena's objects keep mapped. A
    // reload may give the arena to other code, so use the result only inside the arena's gate.
    PinCount& code() const noexcept { return *code_; }
    void set_code(PinCount& code) noexcept { code_ = &code; }

    // Allocates an object's header, with one reference. Its `state` points at its empty room. Call
    // this inside the arena's gate.
    Object& take_header();

    // Frees an object's header. Call this inside the arena's gate, once the object's state and side
    // table have gone.
    void free_header(Object& object) noexcept;

    const Kind kind;
    const Deleter deleter;
    const std::string name;    // A type's name, or a word such as "function".
    tn_runtime* const runtime; // Null for the arenas of the functions and boxes that hosts make.

    // Counts the queued work that may point at these objects' states. A reload waits for it.
    std::atomic<std::size_t> pending_work = 0;
    // The part of `pending_work` that may never end unless a stop hook ends it, such as tasks that
    // keep submitting each other.
    std::atomic<std::size_t> repeating_work = 0;
    std::atomic<std::size_t> finished_work = 0;

    // True from the first hook of a reload that moves these objects until the states that they no
    // longer need have been destroyed, which is after the gate has reopened.
    std::atomic<bool> is_moving = false;

    // False for queues and other dispatch objects. Users' code may run in such an object's frame,
    // as in sync(), but never belongs to that object.
    bool can_be_home = true;

    Pool pool;

private:
    TN_SLOW void free_uncached(Object& object) noexcept;

    PinCount* code_;
};

// Returns the object behind a handle. Refuses a function, a box, and an object that is being built
// or destroyed.
Object& live_instance(tn_object* handle);

TN_INLINE Object& Arena::take_header() {
    Pool::Cache& cache = pool.cache();
    Object& object = pool.take(cache);
    code_->note_change(cache);
    object.gate = this;
    object.side_table = nullptr;
    object.references.store(1, std::memory_order_relaxed);
    object.set_phase(Object::Phase::Building);
    return object;
}

TN_INLINE void Arena::free_header(Object& object) noexcept {
    object.references.store(0, std::memory_order_relaxed);
    const tn_status status = guard(nullptr, [&] {
        Pool::Cache& cache = pool.cache();
        pool.give_back(cache, object);
        code_->note_change(cache);
    });
    if (TN_UNLIKELY(status != TN_OK)) free_uncached(object);
}

} // namespace tenon::core
