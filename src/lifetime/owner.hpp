// An owner of code is one loaded version of a plugin, or a host. It owns the arenas whose objects
// run that code, and knows what keeps the code mapped.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tenon/report.h>

#include "base/bridge.hpp"
#include "lifetime/arena.hpp"
#include "lifetime/runtime.hpp"

namespace tenon::core {

// One line of a report on what keeps a plugin mapped.
struct Holder {
    tn_holder_kind kind;
    std::string what;
    std::size_t count;
};

class Owner : public Counted, public PinCount {
public:
    using Arenas = std::map<const tn_gate*, std::unique_ptr<Arena>>;

    // Says which of the threads that run this code have been asked to stop. An owner's request only
    // ever moves to a later enumerator.
    enum class StopRequest : std::uint8_t { None, ThreadsWithoutHome, AllThreads };

    // `runtime` is null only for the owner that hosts() returns.
    explicit Owner(tn_runtime* runtime);

    // A reload changes the owner of a class, so use the result only inside the arena's gate.
    static Owner& of(const Arena& arena) noexcept { return static_cast<Owner&>(arena.code()); }

    // Returns the owner of the functions and boxes that code outside any plugin makes.
    static Owner& hosts();

    // Returns the plugin's name. It is empty for a host, whose code is never unmapped.
    virtual std::string_view plugin() const noexcept { return {}; }
    virtual std::string_view version() const noexcept { return {}; }
    virtual const char* path() const noexcept { return ""; } // This is the plugin's original file.
    bool is_host() const noexcept { return plugin().empty(); }

    // A plugin that was built for ABI 1.0 may rely on reloads that Tenon would refuse for later
    // ones.
    virtual bool is_for_first_abi() const noexcept { return false; }

    // If this is a version of an isolated plugin, returns the channel to its child process, after
    // starting a new process if the last has died. Otherwise returns null.
    virtual bridge::SharedChannel living_process() { return nullptr; }

    tn_runtime* runtime() const noexcept { return runtime_.get(); }
    Arena& functions() const noexcept { return *functions_; }
    Arena& boxes() const noexcept { return *boxes_; }
    Arena& tasks() const noexcept { return *tasks_; }
    Arena& threads() const noexcept { return *threads_; }
    const Arenas& arenas() const noexcept TENON_REQUIRES(owners_mutex) { return arenas_; }

    Arena& add(std::unique_ptr<Arena> added);

    // Makes another owner's arena this owner's, so that its objects pin this code from now on. The
    // arena's gate must be closed.
    void take_over(Arena& moved) noexcept;

    // find() returns the class that was added under that name, or null. It still finds a class that
    // a reload has moved to another owner, until forget_name() is called for that class once the
    // move is final.
    Arena* find(std::string_view name) const noexcept;
    void forget_name(const Arena& moved) noexcept;

    // Makes find() return `successor` in place of the class that now has the same name. This owner
    // must own `successor`.
    void prefer(Arena& successor) noexcept;

    // Destroys a class that no type points to any more. Does nothing if the class has objects, a
    // thread is inside its gate, or find() still returns it. Call this after a heavy_barrier().
    void remove_if_unused(const Arena& unreachable) noexcept;

    // Returns the other owners that have a type which inherits this owner's code directly.
    std::vector<SharedPtr<Owner>> heirs() const;

    bool is_running_on_this_thread() const noexcept;

    // Marks the code as unloaded or replaced, so that PinCount::collect() closes it once its last
    // pin has gone. Call this only when none of this owner's classes is a type's current class.
    void withdraw() noexcept;

    std::vector<Holder> holders() const;

    // If a Pin was constructed from `function`, returns the report line that describes that Pin.
    std::optional<Holder> holder_of(const tn_object& function) const;

    std::atomic<StopRequest> stop_request = StopRequest::None;

protected:
    // Runs once, under no lock, when nothing can reach the code any more and the arenas have gone.
    virtual void close() noexcept {}

private:
    friend class Pin;

    // Describes one Pin. `heir` and `function` are null unless the Pin's constructor was given
    // them.
    struct PinRecord {
        tn_holder_kind kind;
        std::string_view what;
        const Owner* heir = nullptr;
        const tn_object* function = nullptr;
    };

    Arena& add_built_in(Arena::Kind kind, const char* name);
    bool is_inherited_by(const Owner& other) const TENON_REQUIRES(owners_mutex);
    GateFilter gates() const noexcept TENON_REQUIRES(owners_mutex) override;
    void finish() noexcept override;

    const SharedPtr<tn_runtime> runtime_;
    Arenas arenas_ TENON_GUARDED_BY(owners_mutex);
    std::map<std::string_view, Arena*> classes_by_name_ TENON_GUARDED_BY(owners_mutex);
    std::list<PinRecord> pin_records_ TENON_GUARDED_BY(owners_mutex);

    Arena* const functions_;
    Arena* const boxes_;
    Arena* const tasks_;
    Arena* const threads_;
};

// Keeps an owner's code mapped on behalf of something that is not an object. Making a pin fails if
// the owner has been closed. Hold no lock when you destroy it, since that may close the owner.
class Pin {
public:
    // `what` names the holder in reports, and must outlive the pin.
    Pin(Owner& owner, tn_holder_kind kind, std::string_view what);

    // Pins the owner of the code that `function` runs. Reports on what keeps that code mapped then
    // list `kind` and `what` instead of listing the function object.
    Pin(const tn_object& function, tn_holder_kind kind, std::string_view what);

    // Pins `owner` because the type named `what`, which belongs to `heir`, inherits its code. Does
    // nothing if the two are the same or `owner` is a host. Fails if they would pin each other.
    Pin(Owner& owner, const Owner& heir, std::string_view what);

    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin();

private:
    void attach(Owner& owner, const Owner::PinRecord& record);

    Owner* owner_ = nullptr;
    std::list<Owner::PinRecord>::iterator position_;
};

} // namespace tenon::core
