#include "jit/x86/code_memory.hpp"

#include <cstring>

#include <sys/mman.h>

#include "base/failure.hpp"

namespace tenon::jit {
namespace {

// kFillUnusedMemory must stay off, so that releasing code writes nothing and cannot fail.
constexpr asmjit::JitAllocator::CreateParams dual_mapping{
    asmjit::JitAllocatorOptions::kUseDualMapping};

std::size_t mapped_bytes(const asmjit::JitAllocator& allocator) noexcept {
    return allocator.statistics().reservedSize();
}

// asmjit 1.11 deprecates the older forms of query() and alloc().
std::uint8_t* writable_address(const asmjit::JitAllocator& allocator, void* code) {
#if ASMJIT_LIBRARY_VERSION >= 0x010b00
    asmjit::JitAllocator::Span span;
    require_success(allocator.query(span, code));
    return static_cast<std::uint8_t*>(span.rw());
#else
    void* executable = nullptr;
    void* writable = nullptr;
    std::size_t size = 0;
    require_success(allocator.query(code, &executable, &writable, &size));
    return static_cast<std::uint8_t*>(writable);
#endif
}

void* allocate_code(asmjit::JitAllocator& allocator, std::size_t size) {
#if ASMJIT_LIBRARY_VERSION >= 0x010b00
    asmjit::JitAllocator::Span span;
    require_success(allocator.alloc(span, size));
    return span.rx();
#else
    void* executable = nullptr;
    void* writable = nullptr;
    require_success(allocator.alloc(&executable, &writable, size));
    return executable;
#endif
}

// Replaces the mapping at `to` in one step, so that a thread that runs there notices nothing.
bool move_mapping(void* from, void* to, std::size_t size) noexcept {
    return mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

} // namespace

void require_success(asmjit::Error error) {
    if (error == asmjit::kErrorOk) return;
    core::fail(error == asmjit::kErrorOutOfMemory ? TN_NO_MEMORY : TN_SYSTEM,
               "cannot make native code: asmjit says {}", asmjit::DebugUtils::errorAsString(error));
}

// If memory runs out, asmjit's constructor reports no error, but leaves an allocator that has a
// block size of zero and refuses every request.
CodeMemory::CodeMemory() : runtime_(&dual_mapping) {
    if (runtime_.allocator()->blockSize() == 0) throw std::bad_alloc();
}

// asmjit does not list its regions, so add() and release() watch their total size. An empty region
// that asmjit keeps for later thus stays in `regions_`.
CodeMemory::Code CodeMemory::add(asmjit::CodeHolder& holder) {
    const core::Lock lock(mutex_);
    copy_if_forked();
    regions_.reserve(regions_.size() + 1);
    asmjit::JitAllocator& allocator = *runtime_.allocator();
    const std::size_t before = mapped_bytes(allocator);
    void* start = nullptr;
    const asmjit::Error error = runtime_.add(&start, &holder);
    if (const std::size_t added = mapped_bytes(allocator) - before; added > 0) {
        // A failure can leave a new, empty region. Find it by asking for the same room again.
        if (error) start = allocate_code(allocator, holder.codeSize());
        record_new_region(start, added);
        if (error) allocator.release(start);
    }
    require_success(error);
    return {start, {this}};
}

// The first code of a region lies in its first page, though asmjit may put padding before it.
void CodeMemory::record_new_region(void* first_code, std::size_t size) {
    const std::size_t padding =
        reinterpret_cast<std::uintptr_t>(first_code) % asmjit::VirtMem::info().pageSize;
    regions_.push_back({static_cast<std::uint8_t*>(first_code) - padding,
                        writable_address(*runtime_.allocator(), first_code) - padding, size});
}

void CodeMemory::release(void* code) noexcept {
    const core::Lock lock(mutex_);
    const std::size_t before = mapped_bytes(*runtime_.allocator());
    runtime_.release(code);
    if (mapped_bytes(*runtime_.allocator()) == before) return;
    std::erase_if(regions_, [address = reinterpret_cast<std::uintptr_t>(code)](const Region& each) {
        return address - reinterpret_cast<std::uintptr_t>(each.executable) < each.size;
    });
}

std::uint8_t* CodeMemory::writable_view(const Code& code) {
    const core::Lock lock(mutex_);
    return writable_address(*runtime_.allocator(), code.get());
}

void CodeMemory::unshare() {
    const core::Lock lock(mutex_);
    copy_if_forked();
}

// After a failure every view still holds the same bytes, and the next call starts again.
void CodeMemory::copy_if_forked() {
    const std::uint64_t forks = core::forks::count();
    if (forks == forks_seen_) return;
    constexpr const char* purpose = "cannot copy native code after a fork";
    for (const auto& [executable, writable, size] : regions_) {
        asmjit::VirtMem::DualMapping copy{};
        if (const asmjit::Error error = asmjit::VirtMem::allocDualMapping(
                &copy, size, asmjit::VirtMem::MemoryFlags::kAccessRWX))
            core::fail(error == asmjit::kErrorOutOfMemory ? TN_NO_MEMORY : TN_SYSTEM,
                       "{}: asmjit says {}", purpose, asmjit::DebugUtils::errorAsString(error));
        std::memcpy(copy.rw, executable, size);
        if (!move_mapping(copy.rx, executable, size))
            munmap(copy.rx, size);
        else if (move_mapping(copy.rw, writable, size))
            continue;
        munmap(copy.rw, size);
        core::fail(TN_NO_MEMORY, "{}: the system refuses to map it", purpose);
    }
    forks_seen_ = forks;
}

} // namespace tenon::jit
