#include "lifetime/owner.hpp"

#include <algorithm>
#include <set>

#include "lifetime/built_in.hpp"

namespace tenon::core {
namespace {

struct HostCode : Owner {
    HostCode() : Owner(nullptr) {}
};

tn_holder_kind holder_kind_of(const Arena& arena) noexcept {
    switch (arena.kind) {
    case Arena::Kind::Functions: return TN_HOLDER_FUNCTION;
    case Arena::Kind::Boxes: return TN_HOLDER_BOXED;
    case Arena::Kind::Tasks: return TN_HOLDER_TASK;
    default: return TN_HOLDER_OBJECT;
    }
}

} // namespace

Owner::Owner(tn_runtime* runtime)
    : runtime_(runtime), functions_(&add_built_in(Arena::Kind::Functions, "function")),
      boxes_(&add_built_in(Arena::Kind::Boxes, "box")),
      tasks_(&add_built_in(Arena::Kind::Tasks, "task")),
      threads_(&add_built_in(Arena::Kind::Threads, "thread")) {
    tasks_->pool.keep_ready_batches();
}

Owner& Owner::hosts() { return immortal<HostCode>(); }

Arena& Owner::add_built_in(Arena::Kind kind, const char* name) {
    auto made = std::make_unique<Arena>(kind, name, *this, runtime(), delete_built_in);
    made->pool.fit(built_in_state_bytes, alignof(void*));
    return add(std::move(made));
}

Arena& Owner::add(std::unique_ptr<Arena> added) {
    const tn_gate* const gate = added.get();
    const Lock lock(owners_mutex);
    Arena& kept = *arenas_.emplace(gate, std::move(added)).first->second;
    if (kept.kind == Arena::Kind::Instances) classes_by_name_.emplace(kept.name, &kept);
    return kept;
}

void Owner::take_over(Arena& moved) noexcept {
    const Lock lock(owners_mutex);
    arenas_.insert(of(moved).arenas_.extract(&moved));
    moved.set_code(*this);
}

Arena* Owner::find(std::string_view name) const noexcept {
    const Lock lock(owners_mutex);
    const auto found = classes_by_name_.find(name);
    return found != classes_by_name_.end() ? found->second : nullptr;
}

void Owner::forget_name(const Arena& moved) noexcept {
    const Lock lock(owners_mutex);
    if (const auto found = classes_by_name_.find(moved.name);
        found != classes_by_name_.end() && found->second == &moved)
        classes_by_name_.erase(found);
}

void Owner::prefer(Arena& successor) noexcept {
    const Lock lock(owners_mutex);
    auto entry = classes_by_name_.extract(successor.name);
    entry.key() = successor.name;
    entry.mapped() = &successor;
    classes_by_name_.insert(std::move(entry));
}

void Owner::remove_if_unused(const Arena& unreachable) noexcept {
    // Destroying a class runs its finalisers, so declare this before the lock, to outlast it.
    Arenas::node_type removed;
    const Lock lock(owners_mutex);
    const auto named = classes_by_name_.find(unreachable.name);
    if (named != classes_by_name_.end() && named->second == &unreachable) return;
    const auto is_it = [&](const tn_gate* gate) { return gate == &unreachable; };
    if (count_threads_inside(is_it) == 0 && unreachable.pool.size() == 0 &&
        count_threads_inside(is_it) == 0)
        removed = arenas_.extract(&unreachable);
}

std::vector<SharedPtr<Owner>> Owner::heirs() const {
    std::vector<SharedPtr<Owner>> found;
    std::set<const Owner*> seen;
    const Lock lock(owners_mutex);
    for (const PinRecord& pin : pin_records_)
        if (pin.heir && seen.insert(pin.heir).second)
            found.emplace_back(const_cast<Owner*>(pin.heir));
    return found;
}

GateFilter Owner::gates() const noexcept {
    return [this](const tn_gate* gate) {
        owners_mutex.assume_held();
        return arenas_.contains(gate);
    };
}

bool Owner::is_running_on_this_thread() const noexcept {
    const Lock lock(owners_mutex);
    return is_this_thread_inside(gates());
}

void Owner::withdraw() noexcept {
    retain(); // finish() releases this reference.
    const Lock lock(owners_mutex);
    mark_withdrawn();
    std::int64_t objects = 0;
    for (const auto& [gate, arena] : arenas_) objects += arena->pool.take_change();
    add_pins(objects);
}

void Owner::finish() noexcept {
    {
        // Destroying a class runs its finalisers, so declare this before the lock, to outlast it.
        Arenas finished;
        const Lock lock(owners_mutex);
        classes_by_name_.clear();
        finished.swap(arenas_);
    }
    close();
    release();
}

std::optional<Holder> Owner::holder_of(const tn_object& function) const {
    const Lock lock(owners_mutex);
    const auto found = std::ranges::find(pin_records_, &function, &PinRecord::function);
    if (found == pin_records_.end()) return std::nullopt;
    return Holder{found->kind, std::string(found->what), 1};
}

std::vector<Holder> Owner::holders() const {
    std::map<std::pair<tn_holder_kind, std::string_view>, std::size_t> counts;
    std::set<const tn_object*> pinned_functions;
    const Lock lock(owners_mutex);
    for (const PinRecord& pin : pin_records_) {
        ++counts[{pin.kind, pin.what}];
        if (pin.function) pinned_functions.insert(pin.function);
    }
    for (const auto& [gate, arena] : arenas_) {
        std::size_t objects = arena->pool.size();
        if (gate == functions_) objects -= std::min(objects, pinned_functions.size());
        counts[{holder_kind_of(*arena), arena->name}] += objects;
    }
    // A thread that the plugin has started has a pin, and so has been counted already.
    const GateFilter ours = gates();
    counts[{TN_HOLDER_CALL, "call"}] =
        count_threads_inside([&](const tn_gate* gate) { return gate != threads_ && ours(gate); });
    std::vector<Holder> holders;
    for (const auto& [key, count] : counts)
        if (count > 0) holders.push_back({key.first, std::string(key.second), count});
    return holders;
}

// Returns whether a type of `other` inherits this owner's code, however indirectly.
bool Owner::is_inherited_by(const Owner& other) const {
    std::set<const Owner*> seen;
    for (std::vector<const Owner*> heirs = {this}; !heirs.empty();) {
        const Owner* const heir = heirs.back();
        heirs.pop_back();
        for (const PinRecord& pin : heir->pin_records_)
            if (pin.heir && seen.insert(pin.heir).second) heirs.push_back(pin.heir);
    }
    return seen.contains(&other);
}

Pin::Pin(Owner& owner, tn_holder_kind kind, std::string_view what) { attach(owner, {kind, what}); }

Pin::Pin(const tn_object& function, tn_holder_kind kind, std::string_view what) {
    if (Owner& owner = Owner::of(Arena::of(function)); !owner.is_host())
        attach(owner, {.kind = kind, .what = what, .function = &function});
}

Pin::Pin(Owner& owner, const Owner& heir, std::string_view what) {
    if (&owner != &heir && !owner.is_host())
        attach(owner, {.kind = TN_HOLDER_TYPE, .what = what, .heir = &heir});
}

void Pin::attach(Owner& owner, const Owner::PinRecord& record) {
    const Lock lock(owners_mutex);
    if (owner.is_closed()) fail(TN_NOT_FOUND, "the plugin that holds this code is not loaded");
    if (record.heir && record.heir->is_inherited_by(owner))
        fail(TN_WRONG_STATE, "two plugins would inherit code from each other, and neither could "
                             "ever be unmapped; move the base types into a plugin of their own");
    position_ = owner.pin_records_.insert(owner.pin_records_.end(), record);
    owner.add_pins(1);
    owner_ = &owner;
}

Pin::~Pin() {
    if (!owner_) return;
    {
        const Lock lock(owners_mutex);
        owner_->pin_records_.erase(position_);
        owner_->add_pins(-1);
        if (!owner_->is_withdrawn()) return;
    }
    Owner::collect();
}

} // namespace tenon::core
