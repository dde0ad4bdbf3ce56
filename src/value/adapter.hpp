// An adapter stands between a caller and a method or a function whose signatures differ but fit, as
// when one side has an extra optional field. It is a C function with the caller's signature, made
// by libffi, which converts the arguments and the result.
#pragma once

#include <map>

#include "base/mutex.hpp"
#include "value/callable.hpp"
#include "value/ffi_call.hpp"

namespace tenon::core {

// A function together with the context that it takes first.
struct BoundCallable {
    Callable callable;
    void* context = nullptr;
};

class Adapter {
public:
    // `native_mask` says which parts of the call `caller` are passed as C++ objects; see
    // tn_native_ref. If `callee` is empty, the adapter takes a BoundCallable in place of the state,
    // and calls that.
    Adapter(const Shape& caller, std::uint32_t native_mask, const Callable& callee);
    Adapter(const Adapter&) = delete;
    Adapter& operator=(const Adapter&) = delete;
    ~Adapter();

    tn_fn code() const noexcept { return reinterpret_cast<tn_fn>(code_); }

private:
    static void enter(ffi_cif* cif, void* result, void** arguments, void* adapter) noexcept;
    void run(void* result, void** arguments) const;
    bool is_native(std::size_t part) const noexcept { return (native_mask_ >> part & 1) != 0; }

    const Shape& caller_;
    const std::uint32_t native_mask_;
    const Callable callee_;
    const FfiCall convention_;
    void* code_ = nullptr;
    ffi_closure* closure_ = nullptr;
};

// A set of adapters, which live as long as the set.
class Adapters {
public:
    // Returns the code of an Adapter made with these arguments, and makes it on first use.
    tn_fn get(const Shape& caller, std::uint32_t native_mask, const Callable& callee);

private:
    using Key = std::tuple<tn_shape, std::uint32_t, std::uintptr_t, tn_shape>;

    Mutex mutex_;
    std::map<Key, Adapter> all_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
