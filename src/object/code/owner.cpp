#include "object/code/owner.hpp"

#include <mutex>
#include <set>

#include "base/platform/linker.hpp"
#include "object/code/gate.hpp"
#include "object/code/module.hpp"
#include "object/code/work.hpp"
#include "object/types/class.hpp"
#include "object/values/boxed.hpp"
#include "object/values/function.hpp"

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

Pin::Pin(Owner& owner, tn_holder_kind kind, std::string_view what) : kind_(kind), what_(what) {
    attach(owner);
}

Pin::Pin(Owner& owner, const Owner& heir, std::string_view what)
    : heir_(&heir), kind_(TN_HOLDER_TYPE), what_(what) {
    if (&owner != &heir && !owner.is_host()) attach(owner);
}

Pin::Pin(const tn_object& function, tn_holder_kind kind, std::string_view what)
    : function_(&function), kind_(kind), what_(what) {
    if (Owner& owner = Class::of(function).owner(); !owner.is_host()) attach(owner);
}

void Pin::attach(Owner& owner) {
    const std::lock_guard lock(immortal<Owners>().mutex);
    if (owner.is_closed()) fail(TN_NOT_FOUND, "the plugin that holds this code is not loaded");
    if (heir_ && heir_->is_inherited_by(owner))
        fail(TN_WRONG_STATE, "two plugins would inherit code from each other, and neither could "
                             "ever be unmapped; move the base types into a plugin of their own");
    position_ = owner.other_pins_.insert(owner.other_pins_.end(), this);
    ++owner.pins_;
    owner_ = &owner;
}

Pin::~Pin() {
    if (!owner_) return;
    {
        const std::lock_guard lock(immortal<Owners>().mutex);
        owner_->other_pins_.erase(position_);
        --owner_->pins_;
        if (!owner_->is_withdrawn()) return;
        owner_->enlist_if_unpinned();
    }
    Owner::collect();
}

bool Owner::is_inherited_by(const Owner& other) const {
    std::set<const Owner*> seen;
    for (std::vector<const Owner*> heirs = {this}; !heirs.empty();) {
        const Owner* const heir = heirs.back();
        heirs.pop_back();
        for (const Pin* pin : heir->other_pins_)
            if (pin->heir_ && seen.insert(pin->heir_).second) heirs.push_back(pin->heir_);
    }
    return seen.contains(&other);
}

Owner::Owner(tn_runtime* runtime) : runtime_(runtime) {
    functions_ = &add(std::make_unique<Class>(*this, function_layout()));
    boxes_ = &add(std::make_unique<Class>(*this, box_layout()));
    tasks_ = &add(std::make_unique<Class>(*this, task_layout()));
    tasks_->pool.expect_hand_overs();
    threads_ = &add(std::make_unique<Class>(*this, task_layout()));
    tn_runtime_retain(runtime_);
}

Owner::~Owner() { tn_runtime_release(runtime_); }

Owner& Owner::hosts() { return immortal<HostCode>(); }

Owner& Owner::of(tn_module* module, tn_fn code) {
    if (!module) {
        // It may lie in a library that only a plugin has asked for, and that would go with it.
        linker::keep_mapped(reinterpret_cast<const void*>(code));
        return hosts();
    }
    Owner* const owner = Module::from(*module).owner;
    if (owner && !owner->is_closed()) return *owner;
    // A plugin's static initialisers run before it is known, in a frame of the loader's.
    const tn_frame* const frame = innermost_frame();
    if (!owner && frame && !frame->object) return Class::of(frame->gate).owner();
    fail(TN_WRONG_STATE, "the plugin that holds this code is not loaded");
}

Class& Owner::add(std::unique_ptr<Class> added) {
    const tn_gate* const gate = added.get();
    const std::lock_guard lock(immortal<Owners>().mutex);
    Class& kept = *classes_.emplace(gate, std::move(added)).first->second;
    if (kept.type) by_name_.emplace(kept.name, &kept);
    return kept;
}

Class& Owner::add(std::shared_ptr<const Definition> definition, tn_type& type) {
    return add(std::make_unique<Class>(*this, std::move(definition), type));
}

void Owner::take_over(const Class& moved, Owner& from) noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    classes_.insert(from.classes_.extract(&moved));
}

void Owner::forget_name(const Class& moved) noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    if (const auto found = by_name_.find(moved.name);
        found != by_name_.end() && found->second == &moved)
        by_name_.erase(found);
}

Class* Owner::find(std::string_view name) const noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
}

GateFilter Owner::gates() const noexcept {
    return [this](const tn_gate* gate) { return classes_.contains(gate); };
}

bool Owner::is_running_on_this_thread() const noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    return is_this_thread_inside(gates());
}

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
    add_pins(cache.report());
}

void Owner::settle(Pool& pool) noexcept {
    const std::lock_guard lock(immortal<Owners>().mutex);
    add_pins(pool.report());
}

void Owner::add_pins(std::int64_t change) noexcept {
    pins_ += change;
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
        return &owner;
    }
    return nullptr;
}

// Runs the classes' finalisers.
void Owner::retire_classes() noexcept {
    Classes retired;
    const std::lock_guard lock(immortal<Owners>().mutex);
    by_name_.clear();
    retired.swap(classes_);
}

void Owner::collect() noexcept {
    // With gates closed this must not wait for the dynamic linker; the reload collects afterwards.
    if (is_closing_thread() || std::exchange(collecting, true)) return;
    while (Owner* idle = take_idle()) {
        idle->retire_classes();
        idle->close();
        idle->release();
    }
    collecting = false;
}

Definitions Owner::definitions_in_use() const {
    Definitions used;
    const std::lock_guard lock(immortal<Owners>().mutex);
    for (const auto& [gate, each] : classes_)
        if (each->type && each->pool.size() > 0)
            for (const Layout* level = each->peek(); level && &level->owner() == this;
                 level = level->parent())
                used.push_back(level->shared_definition());
    return used;
}

std::optional<Holder> Owner::holder_of(const tn_object& function) const {
    const std::lock_guard lock(immortal<Owners>().mutex);
    const auto found = std::ranges::find(other_pins_, &function, &Pin::function_);
    if (found == other_pins_.end()) return std::nullopt;
    return Holder{(*found)->kind_, std::string((*found)->what_), 1};
}

std::vector<Holder> Owner::holders() const {
    std::map<std::pair<tn_holder_kind, std::string_view>, std::size_t> counts;
    const std::lock_guard lock(immortal<Owners>().mutex);
    for (const auto& [gate, each] : classes_) {
        const tn_holder_kind kind = gate == functions_ ? TN_HOLDER_FUNCTION
                                    : gate == boxes_   ? TN_HOLDER_BOXED
                                    : gate == tasks_   ? TN_HOLDER_TASK
                                                       : TN_HOLDER_OBJECT;
        counts[{kind, each->name}] += each->pool.size();
    }
    std::set<const tn_object*> named_functions;
    for (const Pin* pin : other_pins_) {
        ++counts[{pin->kind_, pin->what_}];
        if (pin->function_) named_functions.insert(pin->function_);
    }
    std::size_t& functions = counts[{TN_HOLDER_FUNCTION, function_layout().name()}];
    functions -= std::min(functions, named_functions.size());
    counts[{TN_HOLDER_CALL, "call"}] = count_threads_inside(
        [this](const tn_gate* gate) { return gate != threads_ && classes_.contains(gate); });
    std::vector<Holder> holders;
    for (const auto& [key, count] : counts)
        if (count > 0) holders.push_back({key.first, std::string(key.second), count});
    return holders;
}

} // namespace tenon::core
