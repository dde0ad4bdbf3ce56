#include "jit/cache.hpp"

#include <utility>

#include "base/failure.hpp"
#include "jit/engine/interpreter.hpp"
#include "jit/passes/passes.hpp"
#include "jit/x86/native.hpp"

namespace tenon::jit {

using core::fail;

namespace {

// Enters the gate of each helper in `gates`, which makes a reload of its plugin wait, and runs
// `body`. Returns nullopt without running `body` if any of those plugins has been reloaded. Throws
// the error that a helper raises, which is recorded in the frame of the gate entered last.
template <class Body>
std::optional<Outcome> inside_gates(std::span<const std::shared_ptr<const Callee>> gates,
                                    Body body) {
    if (gates.empty()) return body();
    const tn_helper_code* const code = gates.front()->code.get();
    tn_error* error = nullptr;
    tn_frame* const frame = tn_helper_enter(code, &error);
    if (!frame) throw Error::adopt(error);
    std::optional<Outcome> outcome;
    try {
        if (!tn_helper_is_stale(code)) outcome = inside_gates(gates.subspan(1), body);
    } catch (...) {
        tn_error_release(tn_leave(frame));
        throw;
    }
    if (tn_error* const raised = tn_leave(frame)) throw Error::adopt(raised);
    return outcome;
}

} // namespace

// Locks the cache for a change, and begins a new Epoch, which lasts until the next change. The
// blocks and Provider objects that are no longer needed are destroyed after the mutex is unlocked,
// because `lock_` is declared after the members that hold them.
class TENON_LOCKING(scoped_lockable) Cache::Change {
public:
    explicit Change(Cache& cache) TENON_ACQUIRE(cache.mutex_)
        : cache_(cache), lock_(cache.mutex_), ending_(cache.epochs_.back()) {
        if (cache.engine_) cache.engine_->prepare_to_update_links();
        cache.epochs_.emplace_back();
    }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() TENON_RELEASE() {
        cache_.epochs_.back().providers_added = cache_.providers_added_;
        cache_.collect_ended_epochs(ended_);
    }

    Blocks& removed() const noexcept { return ending_.removed; }

    std::multimap<const void*, Provider> unused_providers;

private:
    Cache& cache_;
    std::list<Epoch> ended_;
    const core::Lock<core::Mutex> lock_;
    Epoch& ending_;
};

// Represents one entry into generated code. No block that the code can reach is freed while this
// object exists.
class Cache::ActiveRun {
public:
    // Looks up the block for `key`. If generated code has just returned because it had no direct
    // jump to that block, pass its outcome as `missed`, and the jump is added. The ActiveRun that
    // produced `missed` must then still exist.
    ActiveRun(Cache& cache, std::uint64_t key, const std::optional<Outcome>& missed)
        : cache_(cache) {
        begin(key, missed);
    }
    ActiveRun(const ActiveRun&) = delete;
    ActiveRun& operator=(const ActiveRun&) = delete;
    ~ActiveRun() { end(); }

    bool has_block() const noexcept { return block_ != nullptr; }
    Outcome execute(void* env) const { return engine_->run(*block_, env); }

    // Returns one helper of each plugin or host whose gate this run must enter. Reading the list
    // needs no lock, because it was filled before this run began and never changes afterwards.
    const Callees& gates() const noexcept { return epoch_->gates; }

private:
    // begin() and end() are separate functions because Clang does not check the locking in
    // constructors and destructors.
    void begin(std::uint64_t key, const std::optional<Outcome>& missed) {
        const core::Lock lock(cache_.mutex_);
        epoch_ = &cache_.epoch_for_new_run();
        engine_ = cache_.engine_.get();
        if (const auto found = cache_.by_key_.find(key); found != cache_.by_key_.end()) {
            block_ = found->second->get();
            if (missed) cache_.connect(*missed, *block_);
        }
        ++epoch_->runs;
    }

    void end() noexcept {
        std::list<Epoch> ended;
        const core::Lock lock(cache_.mutex_);
        --epoch_->runs;
        cache_.collect_ended_epochs(ended);
    }

    Cache& cache_;
    Epoch* epoch_ = nullptr;
    Engine* engine_ = nullptr;
    Block* block_ = nullptr;
};

Cache::Cache(std::size_t env_size, std::uint32_t flags)
    : is_interpreted_((flags & TN_CODE_INTERPRETED) != 0),
      environment_(std::make_shared<Environment>(env_size, !(flags & TN_CODE_UNOPTIMISED))) {}

tn_operand Cache::add_global(const char* name, tn_scalar type, std::size_t offset, bool is_hot) {
    const core::Lock lock(mutex_);
    if (engine_)
        fail(TN_WRONG_STATE, "a cache's globals must be added before its first block is begun");
    return environment_->add_global(name, type, offset, is_hot);
}

std::shared_ptr<const Environment> Cache::freeze_environment() {
    const core::Lock lock(mutex_);
    if (!engine_)
        engine_ = is_interpreted_ ? make_interpreter() : make_native_engine(*environment_);
    return environment_;
}

void Cache::compile(std::uint64_t key, const Builder& builder) {
    if (builder.program().environment != environment_.get())
        fail(TN_INVALID_ARGUMENT, "the block was written for another cache");
    BoundProgram bound = builder.bind();
    prepare(bound.program);

    Engine* engine = nullptr;
    Callees callees;
    {
        const core::Lock lock(mutex_);
        engine = engine_.get();
        callees = resolve_callees(bound);
    }
    Blocks made;
    Block& block = *made.emplace_back(engine->compile(std::move(bound.program)));
    block.key = key;
    block.callees = std::move(callees);

    Change change(*this);
    if (is_stale()) retire_all(change);
    add(made, change);
}

// Returns true if a cached block calls a plugin that has since been reloaded.
bool Cache::is_stale() const noexcept {
    return std::ranges::any_of(providers_, [](const auto& each) {
        return tn_helper_is_stale(each.second.callees.begin()->second->code.get());
    });
}

// Points each call that survived optimisation at its Callee, and returns the distinct callees.
// Reuses the callees of cached blocks unless a plugin has been reloaded.
Cache::Callees Cache::resolve_callees(BoundProgram& bound) {
    Callees callees;
    const bool may_reuse = !is_stale();
    std::map<std::pair<const void*, std::string_view>, const Callee*> seen;
    for (const Op& op : bound.program.ops) {
        if (op.code != op_call) continue;
        const PinnedHelper& helper = bound.helpers[op.target];
        const Callee*& callee = seen[{helper->owner, helper->name}];
        if (!callee) {
            const auto provider = may_reuse ? providers_.find(helper->owner) : providers_.end();
            const bool is_known =
                provider != providers_.end() && provider->second.callees.contains(helper->name);
            callees.push_back(is_known ? provider->second.callees.at(helper->name)
                                       : engine_->make_callee(helper));
            callee = callees.back().get();
        }
        bound.program.calls[op.target].callee = callee;
    }
    return callees;
}

// Moves the single block in `made` into the cache, replacing any block with the same key. Every
// allocation comes before the first modification, so a failure leaves the cache as it was.
void Cache::add(Blocks& made, Change& change) {
    Block& block = *made.front();
    Providers needed;
    for (const auto& each : block.callees) {
        Provider& provider = needed[each->code->owner];
        provider.callees.emplace(each->code->name, each);
        ++provider.users;
    }
    const auto [place, is_new] = by_key_.try_emplace(block.key, made.begin());
    if (!is_new) retire(std::exchange(place->second, made.begin()), change);
    blocks_.splice(blocks_.end(), made);

    providers_.merge(needed);
    for (auto& [owner, more] : needed) {
        Provider& provider = providers_.at(owner);
        provider.callees.merge(more.callees);
        provider.users += more.users;
    }
    for (const auto& each : block.callees) {
        std::size_t& number = providers_.at(each->code->owner).number;
        if (number == 0) number = ++providers_added_;
        block.newest_provider = std::max(block.newest_provider, number);
    }
}

// Unlinks the block at `position` and moves it to `change.removed()`, where it stays until no run
// can be executing it. The caller must remove the block from `by_key_`.
void Cache::retire(Blocks::iterator position, Change& change) noexcept {
    Block& block = **position;
    block.is_removed = true;
    engine_->table.forget(block);
    while (!block.incoming.empty()) disconnect(*block.incoming.front());
    for (Link& each : block.links) disconnect(each);
    for (const auto& each : block.callees)
        if (const auto provider = providers_.find(each->code->owner); --provider->second.users == 0)
            change.unused_providers.insert(providers_.extract(provider));
    change.removed().splice(change.removed().end(), blocks_, position);
}

void Cache::retire_all(Change& change) noexcept {
    by_key_.clear();
    while (!blocks_.empty()) retire(blocks_.begin(), change);
}

void Cache::remove(std::uint64_t key) {
    Change change(*this);
    if (const auto found = by_key_.extract(key)) retire(found.mapped(), change);
}

void Cache::clear() {
    Change change(*this);
    retire_all(change);
}

std::size_t Cache::size() const noexcept {
    const core::Lock lock(mutex_);
    return by_key_.size();
}

// Adds the link or the jump table entry whose absence made generated code return `missed`, so that
// the code jumps straight to `block` next time.
void Cache::connect(const Outcome& missed, Block& block) {
    // A run enters only the gates of the plugins that the cache called when the run began. Add no
    // jump to `block` while an older run could follow it and call a plugin whose gate that run has
    // not entered.
    if (epochs_.front().providers_added < block.newest_provider) return;
    if (missed.reason == Outcome::NotCached)
        return engine_->table.entry(block.key).store(&block, std::memory_order_release);
    Link& link = *std::bit_cast<Link*>(missed.reason);
    if (link.from.is_removed || link.to.load()) return;
    // The link is only an optimisation, so skip it if memory runs out.
    const auto add_link = [&, &engine = *engine_] {
        engine.prepare_to_update_links();
        link.position = block.incoming.insert(block.incoming.end(), &link);
    };
    if (core::guard(nullptr, add_link) != TN_OK) return;
    link.to.store(&block, std::memory_order_release);
    link.from.update_link(link);
}

void Cache::disconnect(Link& link) const noexcept {
    Block* const to = link.to.exchange(nullptr);
    if (!to) return;
    to->incoming.erase(link.position);
    link.from.update_link(link);
}

// Returns the current epoch, after filling in its list of gates if that is still to be done.
Cache::Epoch& Cache::epoch_for_new_run() {
    Epoch& epoch = epochs_.back();
    if (epoch.has_gates) return epoch;
    epoch.gates.reserve(providers_.size());
    for (const auto& [owner, provider] : providers_)
        epoch.gates.push_back(provider.callees.begin()->second);
    // A thread that a helper starts belongs to the plugin whose gate was entered last. Put the
    // host's gate last, so that a thread started by a helper of the host belongs to no plugin.
    std::ranges::partition(epoch.gates,
                           [](const auto& each) { return *each->code->plugin != '\0'; });
    epoch.has_gates = true;
    return epoch;
}

// Moves the past epochs that no run can still reach to `into`, for the caller to free once it has
// unlocked the mutex.
void Cache::collect_ended_epochs(std::list<Epoch>& into) noexcept {
    while (epochs_.size() > 1 && epochs_.front().runs == 0)
        into.splice(into.end(), epochs_, epochs_.begin());
}

tn_exit Cache::run(std::uint64_t key, void* env) {
    if (!env && environment_->size > 0) fail(TN_INVALID_ARGUMENT, "the environment is null");
    // Each ActiveRun begins before the previous one ends, because `outcome` may point to a link in
    // a block that only the previous ActiveRun keeps alive.
    std::optional<ActiveRun> runs[2];
    std::optional<Outcome> outcome;
    for (std::size_t turn = 0;; turn ^= 1) {
        const ActiveRun& active = runs[turn].emplace(*this, key, outcome);
        runs[turn ^ 1].reset();
        outcome = inside_gates(
            active.gates(), [&] { return active.has_block() ? active.execute(env) : Outcome{}; });
        if (!outcome) return {TN_EXIT_STALE, key};
        if (!active.has_block()) return {TN_EXIT_MISSING, key};
        if (outcome->reason == Outcome::Exited) return {TN_EXIT_DONE, outcome->value};
        if (outcome->reason == Outcome::Raised)
            fail(TN_FAILED, "the helper {} has returned, and promised not to",
                 std::bit_cast<const char*>(outcome->value));
        key = outcome->value;
    }
}

} // namespace tenon::jit
