// The handlers that are connected to one object's signals. Emissions read them without a lock.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <tenon/signals.h>

#include "base/quark.hpp"
#include "object/hazard.hpp"
#include "object/value.hpp"

namespace tenon::core {
struct Extras;
} // namespace tenon::core

// An emission has it as a hazard while it uses `function` or `target`.
struct tn_connection final : tenon::core::Counted, tenon::core::Retired {
    static constexpr std::uint64_t disconnected = std::uint64_t{1} << 63;

    tn_connection();
    ~tn_connection() override;

    bool is_connected() const noexcept { return !(skip.load() & disconnected); }

    std::atomic<std::uint64_t> skip = 0; // The number of blocks, plus `disconnected`.
    tn_quark signal = 0;
    tn_quark detail = 0;
    bool after = false;

    tenon::core::OwnedValue function;
    tenon::core::SharedPtr<tn_weak> target;
    tn_quark method = 0;
    std::size_t arity = 0;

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

    // Null if the signal has never had a handler. `hazard` keeps the array.
    TN_INLINE const Array* read(tn_quark signal, const Hazard& hazard) noexcept {
        const List* const list = find_keyed(index_, signal);
        if (!list) return nullptr;
        const void* const reader = reader_.load(std::memory_order_acquire);
        if (TN_UNLIKELY(reader != this_thread && reader != this)) admit_this_thread();
        for (;;) {
            const Array* const array = list->array.load(std::memory_order_acquire);
            hazard.set(static_cast<const Retired*>(array));
            if (TN_LIKELY(list->array.load(std::memory_order_acquire) == array)) return array;
        }
    }

    void connect(tn_connection& connection);
    void disconnect(tn_connection& connection) noexcept;

    // No emission may be running.
    void clear() noexcept;

    // Change notifications. defer() is false unless they are frozen; the last thaw() gives the
    // properties that it was told of.
    void freeze() noexcept;
    bool defer(std::string_view property);
    std::vector<std::string> thaw();

private:
    struct List : Keyed {
        std::atomic<Array*> array = nullptr;
        std::size_t disconnected = 0;
    };

    TN_COLD void admit_this_thread() noexcept;
    bool has_other_readers() const noexcept;
    static Array* compact(List& list, std::vector<SharedPtr<tn_connection>>& orphans);

    HashIndex<List> index_;

    // The only thread that has emitted; or `this`, once several have. As long as one thread does
    // all the work, disconnecting needs no barrier.
    std::atomic<const void*> reader_ = nullptr;
    std::atomic<std::size_t> freezes_ = 0;

    std::mutex mutex_;
    std::list<List> lists_;
    std::map<std::string, std::size_t, std::less<>> deferred_; // With their order.
};

} // namespace tenon::core
