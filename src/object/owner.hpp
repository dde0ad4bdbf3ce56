// An owner of code: a plugin's generation, or a host. Its objects, functions and boxes pin it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <tenon/plugin.h>

#include "base/counted.hpp"
#include "object/definition.hpp"
#include "object/pool.hpp"

namespace tenon::core {

struct Holder {
    tn_holder_kind kind;
    std::string what;
    std::size_t count;
};

// Until an owner is withdrawn nobody needs its number of pins, so each thread keeps its own share.
// Withdrawing adds the shares up. A thread changes its share and then checks for withdrawal, so,
// as at a gate, either the sum includes the change or the thread settles it.
class Owner : public Counted {
public:
    using Classes = std::map<const tn_gate*, std::unique_ptr<Class>>;

    explicit Owner(tn_runtime* runtime);
    ~Owner() override;

    // The owner of the code in `module`. Fails if it has been closed.
    static Owner& of(tn_module* module);

    tn_runtime* runtime() const noexcept { return runtime_; }
    Class& functions() const noexcept { return *functions_; }
    Class& boxes() const noexcept { return *boxes_; }

    // Only whoever is loading, reloading or unloading the owner may use these four.
    const Classes& classes() const noexcept { return classes_; }
    Class& add(std::shared_ptr<const Definition> definition, tn_type* type);
    void take_over(const Class& moved, Owner& from) noexcept;
    bool is_running_on_this_thread() const noexcept;

    // No type may lead to its classes any more. It is closed when its last holder has gone, by the
    // next collect() of the thread that let go.
    void withdraw() noexcept;
    bool is_withdrawn() const noexcept { return withdrawn_.load(std::memory_order_relaxed); }
    TN_COLD void settle(Pool::Cache& cache) noexcept;

    // Closes every withdrawn owner that nothing holds. Hold no lock.
    static void collect() noexcept;

    std::vector<Holder> holders() const;

protected:
    // Runs once, under no lock, when nothing can reach the owner's code any more.
    virtual void close() noexcept {}

private:
    GateFilter gates() const noexcept;
    void enlist_if_unpinned() noexcept;
    static Owner* take_idle() noexcept;

    tn_runtime* const runtime_; // Retained. Null for the owner of the hosts' functions and boxes.
    std::atomic<bool> withdrawn_ = false;
    std::atomic<bool> closed_ = false;

    // All owners share one mutex for these.
    Classes classes_;
    std::int64_t pins_ = 0;
    bool enlisted_ = false;
    Owner* next_unpinned_ = nullptr;

    Class* functions_ = nullptr;
    Class* boxes_ = nullptr;
};

} // namespace tenon::core
