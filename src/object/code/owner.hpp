// An owner of code: a plugin's generation, or a host. Its objects, functions, boxes and tasks
// pin it.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <tenon/report.h>

#include "base/counted.hpp"
#include "object/code/own_thread.hpp"
#include "object/instances/pool.hpp"
#include "object/types/definition.hpp"

namespace tenon::core {

struct Holder {
    tn_holder_kind kind;
    std::string what;
    std::size_t count;
};

class Owner;

// A hold on an owner that is not an object. Making one fails if the owner has been closed. Drop it
// under no lock.
class Pin {
public:
    // `what` must outlive the pin.
    Pin(Owner& owner, tn_holder_kind kind, std::string_view what);

    // Gives the holder of a function a name in reports, where it stands for the function.
    Pin(const tn_object& function, tn_holder_kind kind, std::string_view what);

    // For the type `what` of `heir`, which runs the owner's code. It does nothing if the two are
    // the same or the owner is a host, and fails if they would hold each other.
    Pin(Owner& owner, const Owner& heir, std::string_view what);

    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin();

private:
    friend class Owner;

    void attach(Owner& owner);

    Owner* owner_ = nullptr;
    const Owner* heir_ = nullptr;
    const tn_object* function_ = nullptr;
    tn_holder_kind kind_;
    std::string_view what_;
    std::list<const Pin*>::iterator position_;
};

// Until an owner is withdrawn nobody needs its number of pins, so each thread keeps its own share.
// Withdrawing adds the shares up. A thread changes its share and then checks for withdrawal, so,
// as at a gate, either the sum includes the change or the thread settles it.
class Owner : public Counted {
public:
    using Classes = std::map<const tn_gate*, std::unique_ptr<Class>>;

    explicit Owner(tn_runtime* runtime);
    ~Owner() override;

    // The owner of `code`, which lies in `module`. Fails if it has been closed.
    static Owner& of(tn_module* module, tn_fn code);

    // That of every host's functions and boxes. It has no runtime.
    static Owner& hosts();

    // Empty for a host, whose code stays mapped whatever happens.
    virtual std::string_view plugin() const noexcept { return {}; }
    bool is_host() const noexcept { return plugin().empty(); }

    tn_runtime* runtime() const noexcept { return runtime_; }
    Class& functions() const noexcept { return *functions_; }
    Class& boxes() const noexcept { return *boxes_; }
    Class& tasks() const noexcept { return *tasks_; }
    Class& threads() const noexcept { return *threads_; } // Only a gate, which is never closed.

    // Only whoever is loading, reloading or unloading the owner may use these four.
    const Classes& classes() const noexcept { return classes_; }
    Class& add(std::shared_ptr<const Definition> definition, tn_type& type);
    void take_over(const Class& moved, Owner& from) noexcept;
    void forget_name(const Class& moved) noexcept; // Once it has moved for good.

    // Null unless one of its own definitions has that name.
    Class* find(std::string_view name) const noexcept;
    bool is_running_on_this_thread() const noexcept;

    // No type may lead to its classes any more. It is closed when its last holder has gone, by the
    // next collect() of the thread that let go.
    void withdraw() noexcept;
    bool is_withdrawn() const noexcept { return withdrawn_.load(std::memory_order_relaxed); }
    bool is_closed() const noexcept { return closed_.load(std::memory_order_acquire); }
    TN_SLOW void settle(Pool::Cache& cache) noexcept;
    void settle(Pool& pool) noexcept;

    // Closes every withdrawn owner that nothing holds. Hold no lock.
    static void collect() noexcept;

    std::vector<Holder> holders() const;

    // The holder that has given one of its functions a name, if any.
    std::optional<Holder> holder_of(const tn_object& function) const;

    // Those of its own that live objects have as a level.
    Definitions definitions_in_use() const;

    Whose unwanted_threads = Whose::Nobodys; // Under the mutex of own_thread.cpp.

protected:
    // Runs once, under no lock, when nothing can reach the owner's code any more.
    virtual void close() noexcept {}

private:
    friend class Pin;

    Class& add(std::unique_ptr<Class> added);
    bool is_inherited_by(const Owner& other) const;
    void retire_classes() noexcept;
    GateFilter gates() const noexcept;
    void add_pins(std::int64_t change) noexcept;
    void enlist_if_unpinned() noexcept;
    static Owner* take_idle() noexcept;

    tn_runtime* const runtime_; // Retained. Null for the owner of the hosts' functions and boxes.
    std::atomic<bool> withdrawn_ = false;
    std::atomic<bool> closed_ = false;

    // All owners share one mutex for these.
    Classes classes_;
    std::map<std::string_view, Class*> by_name_;
    std::list<const Pin*> other_pins_;
    std::int64_t pins_ = 0;
    bool enlisted_ = false;
    Owner* next_unpinned_ = nullptr;

    Class* functions_ = nullptr;
    Class* boxes_ = nullptr;
    Class* tasks_ = nullptr;
    Class* threads_ = nullptr;
};

} // namespace tenon::core
