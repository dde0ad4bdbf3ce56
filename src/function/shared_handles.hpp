// After a reload has copied a source or a connection, both of the object's states hold it. The
// destructor of the state that goes may cancel or disconnect it, which must not affect the other.
#pragma once

#include <set>
#include <utility>

#include <tenon/detail/compiler.h>

namespace tenon::core {

using SharedHandles = std::set<const void*>;

// While this exists, the calling thread's requests to end one of `handles` are ignored.
class SparingHandles {
public:
    explicit SparingHandles(const SharedHandles& handles) noexcept
        : outer_(std::exchange(current_, &handles)) {}
    SparingHandles(const SparingHandles&) = delete;
    SparingHandles& operator=(const SparingHandles&) = delete;
    ~SparingHandles() { current_ = outer_; }

    static bool spares(const void* handle) noexcept {
        return current_ && current_->contains(handle);
    }

private:
    TN_HIDDEN static inline constinit thread_local const SharedHandles* current_ = nullptr;
    const SharedHandles* outer_;
};

} // namespace tenon::core
