#include "object/owner.hpp"

#include <mutex>

#include "object/boxed.hpp"
#include "object/class.hpp"
#include "object/function.hpp"
#include "object/gate.hpp"
#include "object/module.hpp"

namespace tenon::core {
namespace {

struct Owners {
    std::mutex mutex;
    Owner* first_unpinned = nullptr;
};

struct HostCode : Owner {
    HostCode() : Owner(nullptr) {}
};

constinit thread_local bool collecting = false;

} // namespace

Owner::Owner(tn_runtime* runtime) : runtime_(runtime) {
    functions_ = &add(function_definition(), nullptr);
    boxes_ = &add(box_definition(), nullptr);
    tn_runtime_retain(runtime_);
}

Owner::~Owner() { tn_runtime_release(runtime_); }

Owner& Owner::of(tn_module* module) {
    if (!module) return immortal<HostCode>();
    Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->closed_.load(std::memory_order_acquire)) return *owner;
    // A plugin's static initialisers run before it is known, in a frame of the loader's.
    const tn_frame* const frame = innermost_frame();
    if (!owner && frame && !frame->object) return Class::of(frame->gate).owner();
    fail(TN_WRONG_STATE, "the plugin that holds this code is not loaded");
}

Class& Owner::add(std::shared_ptr<const Definition> definition, tn_type* type) {
    auto added = std::make_unique<Class>(*this, std::move(definition), type);
    const tn_gate* const gate = added.get();
    const std::lock_guard lock(immortal<Owners>().mutex);
    return *classes_.emplace(gate, std::move(added)).first->second;
}

void Owner::take_over(const Class& moved, Owner& from) noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    classes_.insert(from.classes_.extract(&moved));
}

GateFilter Owner::gates() const noexcept {
    return [this](const tn_gate* gate) { return classes_.contains(gate); };
}

bool Owner::is_running_on_this_thread() const noexcept { return is_this_thread_inside(gates()); }

void Owner::withdraw() noexcept {
    retain(); // Until it is closed.
    const std::lock_guard lock(immortal<Owners>().mutex);
    withdrawn_.store(true, std::memory_order_relaxed);
    heavy_barrier();
    for (const auto& [gate, each] : classes_) pins_ += each->pool.report();
    enlist_if_unpinned();
}

void Owner::settle(Pool::Cache& cache) noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    pins_ += cache.report();
    enlist_if_unpinned();
    if (pins_ == 0) set_attention(tn_this_thread, attention::collect);
}

void Owner::enlist_if_unpinned() noexcept {
    if (pins_ == 0 && !std::exchange(enlisted_, true))
        next_unpinned_ = std::exchange(immortal<Owners>().first_unpinned, this);
}

// Pins change only inside a gate, and settling them needs the mutex. So an owner with no pins and
// no thread inside stays that way.
Owner* Owner::take_idle() noexcept {
    Owners& owners = immortal<Owners>();
    const std::lock_guard lock(owners.mutex);
    for (Owner** link = &owners.first_unpinned; *link;) {
        Owner& owner = **link;
        if (owner.pins_ == 0 && flag_threads_inside(owner.gates(), attention::collect)) {
            link = &owner.next_unpinned_;
            continue;
        }
        *link = owner.next_unpinned_;
        owner.enlisted_ = false;
        if (owner.pins_ != 0) continue;
        owner.closed_.store(true, std::memory_order_release);
        owner.classes_.clear();
        return &owner;
    }
    return nullptr;
}

void Owner::collect() noexcept {
    // With gates closed this must not wait for the dynamic linker; the reload collects afterwards.
    if (is_closing_thread() || std::exchange(collecting, true)) return;
    while (Owner* idle = take_idle()) {
        idle->close();
        idle->release();
    }
    collecting = false;
}

std::vector<Holder> Owner::holders() const {
    std::map<std::pair<tn_holder_kind, std::string_view>, std::size_t> counts;
    const std::lock_guard lock(immortal<Owners>().mutex);
    for (const auto& [gate, each] : classes_) {
        const tn_holder_kind kind = gate == functions_ ? TN_HOLDER_FUNCTION
                                    : gate == boxes_   ? TN_HOLDER_BOXED
                                                       : TN_HOLDER_OBJECT;
        counts[{kind, each->name}] += each->pool.size();
    }
    counts[{TN_HOLDER_CALL, "call"}] = count_threads_inside(gates());
    std::vector<Holder> holders;
    for (const auto& [key, count] : counts)
        if (count > 0) holders.push_back({key.first, std::string(key.second), count});
    return holders;
}

} // namespace tenon::core
