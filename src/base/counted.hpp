// Manages lifetimes: intrusive reference counts for objects that C code holds by plain pointer, and
// process-wide objects that are never destroyed.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

namespace tenon::core {

// The base class of reference-counted objects. A new object has one reference.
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

    std::size_t use_count() const noexcept { return references_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::size_t> references_ = 1;
};

// Owns one reference to a T, which must have retain() and release().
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

// Returns the process's one T, and constructs it on first use. It is never destroyed, because the
// host's globals may use it during exit. Its storage is static, so only its constructor can fail.
template <class T> T& immortal() {
    alignas(T) static char room[sizeof(T)];
    static T* const instance = new (room) T;
    return *instance;
}

// Wraps a constinit variable so that it is never destroyed.
template <class T> union Immortal {
    constexpr Immortal() : value() {}
    constexpr ~Immortal() {} // NOLINT(*-use-equals-default): a defaulted one would be deleted.

    T value;
};

} // namespace tenon::core
