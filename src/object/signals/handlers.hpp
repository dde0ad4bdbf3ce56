// The handlers that are connected to one object's signals. Emissions read them without a lock.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <tenon/signals.h>

#include "base/quark.hpp"
#include "object/code/hazard.hpp"
#include "object/code/work.hpp"
#include "object/values/value.hpp"

namespace tenon::core {
struct Extras;
struct Object;
} // namespace tenon::core

// An emission has it as a hazard while it uses `function` or `target`.
struct tn_connection final : tenon::core::Counted, tenon::core::Retired {
    // The bits of `state`, below which it counts blocks. Zero means: just call `function`.
    static constexpr std::uint64_t disconnected = std::uint64_t{1} << 63;
    static constexpr std::uint64_t revoked = std::uint64_t{1}
                                             << 62; // Not just by the emitter's end.
    static constexpr std::uint64_t special = std::uint64_t{1} << 61;

    tn_connection();
    ~tn_connection() override;

    bool is_connected() const noexcept { return !(state.load() & disconnected); }
    void release_handler() noexcept;

    std::atomic<std::uint64_t> state = 0;
    tn_quark signal = 0;
    tn_shortcut direct{}; // Blank unless an emission has only to check the arguments and invoke it.
    const tenon::core::Shape* shape = nullptr; // The signal's.
    tn_quark detail = 0;
    bool after = false;
    bool queued = false;
    tenon::core::OwnedValue queue;

    tenon::core::OwnedValue function;
    const tenon::core::Object* home = nullptr; // The function's.
    bool is_weak = false;

    tenon::core::PendingWork
        ending; // A reload waits for the function to go, once it is disconnected.
    tenon::core::SharedPtr<tenon::core::Extras> target;
    tn_quark method = 0;
    const tenon::core::Shape* method_shape = nullptr; // Null once the target no longer counts it.

    tenon::core::SharedPtr<tenon::core::Extras> emitter;

private:
    void dispose() noexcept override;
};

namespace tenon::core {

class Handlers {
public:
    // In the order of connection. It only grows, in place, until it is full or half disconnected
    // and another takes its place.
    struct Array final : Retired {
        explicit Array(std::size_t capacity) : items(capacity) {}

        std::atomic<std::size_t> size = 0;
        std::vector<SharedPtr<tn_connection>> items;

    private:
        void dispose() noexcept override { delete this; }
    };

    // Those that are there now. `hazard` keeps their array.
    template <Barrier barrier>
    TN_INLINE std::span<const SharedPtr<tn_connection>> read(tn_quark signal,
                                                             const Hazard& hazard) noexcept {
        const List* list = &first_list_;
        if (TN_UNLIKELY(first_signal_.load(std::memory_order_acquire) != signal))
            list = find_keyed(index_, signal);
        if (TN_UNLIKELY(!list)) return {};
        const void* const reader = reader_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(reader != this_thread && reader != this)) admit_this_thread();
        const Array* array = nullptr;
        do {
            array = list->array.load(std::memory_order_acquire);
            hazard.set<barrier>(static_cast<const Retired*>(array));
        } while (TN_UNLIKELY(list->array.load(std::memory_order_acquire) != array));
        if (TN_UNLIKELY(!array)) return {};
        return {array->items.data(), array->size.load(std::memory_order_acquire)};
    }

    // The only connection of the object's first signal, if it is direct and not blocked; or null.
    // The caller's light barrier must be free, and it clears `hazard` either way.
    TN_INLINE const tn_connection* read_sole(std::atomic<const void*>& hazard) const noexcept {
        const tn_connection* const sole = sole_.load(std::memory_order_acquire);
        const void* const reader = reader_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(!sole) || (TN_UNLIKELY(reader != this_thread) && reader != this))
            return nullptr;
        hazard.store(static_cast<const Retired*>(sole), std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const bool is_callable = TN_LIKELY(sole_.load(std::memory_order_acquire) == sole) &&
                                 TN_LIKELY(sole->state.load(std::memory_order_acquire) == 0);
        return is_callable ? sole : nullptr;
    }

    bool has_sole() const noexcept { return sole_.load(std::memory_order_relaxed); }

    void connect(tn_connection& connection);
    void disconnect(tn_connection& connection) noexcept;

    // What a reload must keep: the object's signals that have handlers, and its methods that are
    // handlers, each with its shape.
    using Member = std::pair<tn_quark, const Shape*>;
    std::vector<Member> connected_signals();
    std::vector<Member> connected_methods();
    void count_method(Member method, bool is_connected);

    // Those whose function was made in the object's own code, and so keeps it alive.
    void disconnect_closures_of(const Object& object) noexcept;

    // No emission may be running.
    void clear() noexcept;

    // Change notifications. defer() is false unless they are frozen; the last thaw() gives the
    // properties that it was told of.
    void freeze() noexcept;
    bool defer(std::string_view property);
    std::list<std::string> thaw();

private:
    struct List : Keyed {
        std::atomic<Array*> array = nullptr;
        std::size_t disconnected = 0;
    };

    TN_SLOW void admit_this_thread() noexcept;
    bool has_other_readers() const noexcept;
    static Array* compact(List& list, std::vector<SharedPtr<tn_connection>>& orphans);

    List& list_for(tn_quark signal);
    void find_sole() noexcept;
    void clear(List& list) noexcept;
    std::vector<SharedPtr<tn_connection>> connections();

    // Most objects have handlers for one signal only.
    std::atomic<tn_quark> first_signal_ = 0;
    std::atomic<const tn_connection*> sole_ = nullptr;
    List first_list_;
    HashIndex<List> index_;

    // The only thread that has emitted; or `this`, once several have. As long as one thread does
    // all the work, disconnecting needs no barrier.
    std::atomic<const void*> reader_ = nullptr;
    std::atomic<std::size_t> freezes_ = 0;

    std::mutex mutex_;
    std::list<List> other_lists_;
    std::map<Member, std::size_t> methods_;
    std::list<std::string> deferred_;
    std::set<std::string_view> deferred_names_;
};

} // namespace tenon::core
