// Intrusive reference counts, for things that C holds by plain pointer.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

namespace tenon::core {

// Starts with one reference.
class Counted {
public:
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    virtual ~Counted() = default;

    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept {
        if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
    }

private:
    std::atomic<std::size_t> references_ = 1;
};

template <class T> class SharedPtr {
public:
    SharedPtr() = default;
    explicit SharedPtr(T* pointer) noexcept : pointer_(pointer) {
        if (pointer_) pointer_->retain();
    }
    SharedPtr(const SharedPtr& other) noexcept : SharedPtr(other.pointer_) {}
    SharedPtr(SharedPtr&& other) noexcept : pointer_(other.detach()) {}
    SharedPtr& operator=(SharedPtr other) noexcept {
        std::swap(pointer_, other.pointer_);
        return *this;
    }
    ~SharedPtr() {
        if (pointer_) pointer_->release();
    }

    static SharedPtr adopt(T* pointer) noexcept {
        SharedPtr shared;
        shared.pointer_ = pointer;
        return shared;
    }
    template <class... Args> static SharedPtr make(Args&&... args) {
        return adopt(new T(std::forward<Args>(args)...));
    }

    T* detach() noexcept { return std::exchange(pointer_, nullptr); }
    T* get() const noexcept { return pointer_; }
    T* operator->() const noexcept { return pointer_; }
    T& operator*() const noexcept { return *pointer_; }
    explicit operator bool() const noexcept { return pointer_ != nullptr; }

private:
    T* pointer_ = nullptr;
};

// Process-wide state is never destroyed, because the host's globals may use it during exit.
// It takes nothing from the heap, so the first use fails only if the constructor does.
template <class T> T& immortal() {
    alignas(T) static char room[sizeof(T)];
    static T* const instance = new (room) T;
    return *instance;
}

// The same for a constinit variable.
template <class T> union Immortal {
    constexpr Immortal() : value() {}
    constexpr ~Immortal() {} // NOLINT(*-use-equals-default): that would be deleted.

    T value;
};

} // namespace tenon::core
