// A fixed set of optional parts, each of which is allocated on first use and then never replaced.
#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace tenon::core {

// Holds at most one object, called a part, for each value of the enumeration `Key`, whose last
// value must be Count. Each part's class derives from `Base`, and has a constant `key` that selects
// its slot. Any thread may use the slots without a lock.
template <class Base, class Key> class LazySlots {
public:
    LazySlots() = default;
    LazySlots(const LazySlots&) = delete;
    LazySlots& operator=(const LazySlots&) = delete;
    ~LazySlots() {
        drain([](Base&) {});
    }

    // Returns the part of class T, or null if it has not been made.
    template <class T> T* find() const noexcept {
        return static_cast<T*>(slots_[index<T>].load(std::memory_order_acquire));
    }

    // Returns the part of class T, and constructs it from `args` if there is none yet. If two
    // threads race to construct it, the loser's part is deleted.
    template <class T, class... Args> T& get(Args&... args) {
        if (T* const found = find<T>()) return *found;
        auto made = std::make_unique<T>(args...);
        Base* found = nullptr;
        return slots_[index<T>].compare_exchange_strong(found, made.get())
                   ? *made.release()
                   : static_cast<T&>(*found);
    }

    // Calls `visit` with each part, in the order of the keys, and then deletes that part.
    template <class Visit> void drain(Visit visit) noexcept {
        for (std::atomic<Base*>& slot : slots_)
            if (const std::unique_ptr<Base> part{slot.load(std::memory_order_acquire)}) {
                slot.store(nullptr, std::memory_order_relaxed);
                visit(*part);
            }
    }

private:
    template <class T> static constexpr std::size_t index = static_cast<std::size_t>(T::key);

    std::array<std::atomic<Base*>, static_cast<std::size_t>(Key::Count)> slots_{};
};

} // namespace tenon::core
