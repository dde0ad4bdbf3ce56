// Wraps asmjit's allocator of executable memory.
#pragma once

#include <memory>
#include <vector>

#include <asmjit/core.h>

#include "base/mutex.hpp"

namespace tenon::jit {

// Throws unless `error` is asmjit's code for success.
void require_success(asmjit::Error error);

// Allocates memory for machine code. Each page is mapped twice, so that no mapping is both writable
// and executable. Any thread may call any method.
//
// Such pages stay shared after fork(). So each process moves to a copy of its own before it next
// writes, and the pages that the two share never change.
class CodeMemory {
public:
    struct Release {
        void operator()(void* code) const noexcept { memory->release(code); }
        CodeMemory* memory;
    };
    using Code = std::unique_ptr<void, Release>;

    CodeMemory();

    const asmjit::Environment& environment() const noexcept { return runtime_.environment(); }

    Code add(asmjit::CodeHolder& holder);

    // Call unshare() before each write to this view, and hold a lock from that call until the
    // write, so that no fork comes between them.
    std::uint8_t* writable_view(const Code& code);

    // Copies the memory, at the same addresses, if the process has forked since the last copy.
    // Other threads may be running the code.
    void unshare();

private:
    // Describes one of the large mappings that asmjit divides among pieces of code.
    struct Region {
        std::uint8_t* executable;
        std::uint8_t* writable;
        std::size_t size;
    };

    void release(void* code) noexcept;
    void copy_if_forked() TENON_REQUIRES(mutex_);
    void record_new_region(void* first_code, std::size_t size) TENON_REQUIRES(mutex_);

    // Hold this mutex to use the allocator of `runtime_`, whose own lock a fork does not wait for.
    core::Mutex mutex_;
    asmjit::JitRuntime runtime_;
    std::vector<Region> regions_ TENON_GUARDED_BY(mutex_);
    std::uint64_t forks_seen_ TENON_GUARDED_BY(mutex_) = core::forks::count();
};

} // namespace tenon::jit
