#include "jit/cache.hpp"

#include "jit/passes/passes.hpp"

namespace tenon::jit {
namespace {

void disconnect(Link& link) noexcept {
    Block* const to = link.to.exchange(nullptr);
    if (!to) return;
    to->incoming.erase(link.position);
    link.from.follow(link);
}

// Gives nothing if one of the plugins has new code. A helper raises in the innermost frame.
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

// Holds the mutex and begins an era. What has become garbage goes after the mutex is unlocked.
class Cache::Change {
public:
    explicit Change(Cache& cache)
        : cache_(cache), lock_(cache.mutex_), ending_(cache.eras_.back()) {
        cache.eras_.emplace_back();
    }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() {
        cache_.eras_.back().sources_added = cache_.sources_added_;
        cache_.sweep(ended_);
    }

    Blocks& removed() const noexcept { return ending_.removed; }

    std::multimap<const void*, Source> unused_sources;

private:
    Cache& cache_;
    std::list<Era> ended_;
    const std::lock_guard<std::mutex> lock_;
    Era& ending_;
};

// One entry into generated code. While it lasts, nothing that it can reach is freed.
class Cache::Visit {
public:
    // `missed` is how the visit before this one ended, which must still last.
    Visit(Cache& cache, std::uint64_t key, const std::optional<Outcome>& missed) : cache_(cache) {
        const std::lock_guard lock(cache.mutex_);
        era_ = &cache.eras_.back();
        if (!era_->has_gates) {
            era_->gates.reserve(cache.sources_.size());
            for (const auto& [owner, source] : cache.sources_)
                era_->gates.push_back(source.callees.begin()->second);
            // A thread that the host's code starts belongs to the innermost frame's plugin.
            std::ranges::partition(era_->gates,
                                   [](const auto& each) { return *each->code->plugin != '\0'; });
            era_->has_gates = true;
        }
        if (const auto found = cache.by_key_.find(key); found != cache.by_key_.end()) {
            block_ = found->second->get();
            if (missed) cache.connect(*missed, *block_);
        }
        ++era_->runs;
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
        std::list<Era> ended;
        const std::lock_guard lock(cache_.mutex_);
        --era_->runs;
        cache_.sweep(ended);
    }

    const Block* block() const noexcept { return block_; }
    const Callees& gates() const noexcept { return era_->gates; }

private:
    Cache& cache_;
    Era* era_ = nullptr;
    Block* block_ = nullptr;
};

Cache::Cache(std::size_t env_size, std::uint32_t flags)
    : is_interpreted_((flags & TN_CODE_INTERPRETED) != 0),
      environment_(std::make_shared<Environment>(env_size, !(flags & TN_CODE_UNOPTIMISED))) {}

tn_operand Cache::add_global(const char* name, tn_scalar type, std::size_t offset, bool is_hot) {
    const std::lock_guard lock(mutex_);
    if (engine_)
        fail(TN_WRONG_STATE, "a cache's globals must be added before its first block is begun");
    return environment_->add_global(name, type, offset, is_hot);
}

std::shared_ptr<const Environment> Cache::settle_environment() {
    const std::lock_guard lock(mutex_);
    if (!engine_)
        engine_ = is_interpreted_ ? make_interpreter() : make_native_engine(*environment_);
    return environment_;
}

void Cache::compile(std::uint64_t key, const Builder& builder) {
    if (builder.program().environment != environment_.get())
        fail(TN_INVALID_ARGUMENT, "the block was written for another cache");
    BoundProgram bound = builder.bind();
    prepare(bound.program);

    Callees callees = adopt_helpers(bound);
    Blocks made;
    Block& block = *made.emplace_back(engine_->compile(std::move(bound.program)));
    block.key = key;
    block.callees = std::move(callees);

    Change change(*this);
    if (is_stale()) retire_all(change);
    add(made, change);
}

bool Cache::is_stale() const noexcept {
    return std::ranges::any_of(sources_, [](const auto& each) {
        return tn_helper_is_stale(each.second.callees.begin()->second->code.get());
    });
}

// Only those of the calls that the optimiser has left.
Cache::Callees Cache::adopt_helpers(BoundProgram& bound) {
    Callees callees;
    const std::lock_guard lock(mutex_);
    const bool may_reuse = !is_stale();
    std::map<std::pair<const void*, std::string_view>, const Callee*> seen;
    for (const Op& op : bound.program.ops) {
        if (op.code != op_call) continue;
        const PinnedHelper& helper = bound.helpers[op.target];
        const Callee*& callee = seen[{helper->owner, helper->name}];
        if (!callee) {
            const auto source = may_reuse ? sources_.find(helper->owner) : sources_.end();
            const bool is_known =
                source != sources_.end() && source->second.callees.contains(helper->name);
            callees.push_back(is_known ? source->second.callees.at(helper->name)
                                       : engine_->adopt(helper));
            callee = callees.back().get();
        }
        bound.program.calls[op.target].callee = callee;
    }
    return callees;
}

// All that needs memory comes before the first change.
void Cache::add(Blocks& made, Change& change) {
    Block& block = *made.front();
    Sources needed;
    for (const auto& each : block.callees) {
        Source& source = needed[each->code->owner];
        source.callees.emplace(each->code->name, each);
        ++source.users;
    }
    const auto [place, is_new] = by_key_.try_emplace(block.key, made.begin());
    if (!is_new) retire(std::exchange(place->second, made.begin()), change);
    blocks_.splice(blocks_.end(), made);

    sources_.merge(needed);
    for (auto& [owner, more] : needed) {
        Source& source = sources_.at(owner);
        source.callees.merge(more.callees);
        source.users += more.users;
    }
    for (const auto& each : block.callees) {
        std::size_t& number = sources_.at(each->code->owner).number;
        if (number == 0) number = ++sources_added_;
        block.newest_source = std::max(block.newest_source, number);
    }
}

// The caller takes it out of `by_key_`.
void Cache::retire(Blocks::iterator position, Change& change) noexcept {
    Block& block = **position;
    block.is_removed = true;
    engine_->table.forget(block);
    while (!block.incoming.empty()) disconnect(*block.incoming.front());
    for (Link& each : block.links) disconnect(each);
    for (const auto& each : block.callees)
        if (const auto source = sources_.find(each->code->owner); --source->second.users == 0)
            change.unused_sources.insert(sources_.extract(source));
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
    const std::lock_guard lock(mutex_);
    return by_key_.size();
}

void Cache::connect(const Outcome& missed, Block& block) {
    // An older run may not have entered its gates, and must not be led past them.
    if (eras_.front().sources_added < block.newest_source) return;
    if (missed.reason == Outcome::NotCached)
        return engine_->table.entry(block.key).store(&block, std::memory_order_release);
    Link& link = *std::bit_cast<Link*>(missed.reason);
    if (link.from.is_removed || link.to.load()) return;
    // A run that has begun must not fail for want of a shortcut.
    const auto add_link = [&] {
        link.position = block.incoming.insert(block.incoming.end(), &link);
    };
    if (guard(nullptr, add_link) != TN_OK) return;
    link.to.store(&block, std::memory_order_release);
    link.from.follow(link);
}

void Cache::sweep(std::list<Era>& into) noexcept {
    while (eras_.size() > 1 && eras_.front().runs == 0)
        into.splice(into.end(), eras_, eras_.begin());
}

tn_exit Cache::run(std::uint64_t key, void* env) {
    if (!env && environment_->size > 0) fail(TN_INVALID_ARGUMENT, "the environment is null");
    std::optional<Visit> visits[2];
    std::optional<Outcome> outcome;
    for (std::size_t turn = 0;; turn ^= 1) {
        const Visit& visit = visits[turn].emplace(*this, key, outcome);
        visits[turn ^ 1].reset();
        outcome = inside_gates(visit.gates(), [&] {
            return visit.block() ? engine_->run(*visit.block(), env) : Outcome{};
        });
        if (!outcome) return {TN_EXIT_STALE, key};
        if (!visit.block()) return {TN_EXIT_MISSING, key};
        if (outcome->reason == Outcome::Exited) return {TN_EXIT_DONE, outcome->value};
        if (outcome->reason == Outcome::Raised)
            fail(TN_FAILED, "the helper {} has returned, and promised not to",
                 std::bit_cast<const char*>(outcome->value));
        key = outcome->value;
    }
}

} // namespace tenon::jit
