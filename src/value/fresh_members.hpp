// What the library does about members that are neither carried nor described by a shape: it follows
// their pointers, checks their threads and takes their locks.
#pragma once

#include <span>

#include "value/place.hpp"

namespace tenon::core {

using Addresses = std::vector<std::uintptr_t>; // The addresses are sorted.
using PointerSearch = bool (*)(const void* object, const tn_native_probe* probe);

// Returns true if `test` accepts one of the pointers that `search` finds in `object`.
template <class Test>
bool any_pointer(PointerSearch search, const void* object, bool follows_pointers, Test test) {
    const tn_native_probe probe{[](void* context, std::uintptr_t address) {
                                    return (*static_cast<Test*>(context))(address);
                                },
                                &test, follows_pointers};
    return search(object, &probe);
}

// Returns those pointers in `object` that lead to memory which one of `owners` has allocated, such
// as a vector's elements. Unless `in_containers` is true, only the contents of std::unique_ptr
// count.
Addresses pointers_into(std::span<const Place> owners, PointerSearch search, const void* object,
                        bool in_containers = true);

// A constructor may point a fresh member at the contents of another member, which are then replaced
// by the old object's. Make this before the replacement, and ask afterwards.
class InnerPointers {
public:
    InnerPointers(std::span<const Place> members, const tn_native_fresh& fresh, const void* owner)
        : fresh_(&fresh), owner_(owner), found_(pointers_into(members, fresh.any_pointer, owner)) {}

    // Returns true if the fresh member still has such a pointer, to memory that none of `members`
    // owns now. A container's new element may by chance have an old one's address, so it counts
    // only if `may_be_reset` says that a hook has had the chance to set the pointer.
    bool dangle(std::span<const Place> members, bool may_be_reset) const;

    const char* name() const noexcept { return fresh_->name; }

private:
    const tn_native_fresh* fresh_;
    const void* owner_;
    Addresses found_;
};

// A fresh member of one object.
struct FreshMember {
    bool is_running() const noexcept { return native->is_running && native->is_running(owner); }

    const tn_native_fresh* native;
    const void* owner;
};

// Returns the fresh fields of a native record.
std::vector<FreshMember> fresh_fields_of(const Place& record);

// Holds all the mutexes among `members`, so that the object's other members can be read. Fails if
// one of them stays locked for a second, or if one of `members` is a running thread.
class LockedMembers {
public:
    explicit LockedMembers(std::vector<FreshMember> members);
    LockedMembers(const LockedMembers&) = delete;
    LockedMembers& operator=(const LockedMembers&) = delete;
    ~LockedMembers() { unlock(); }

private:
    void unlock() noexcept;

    std::vector<FreshMember> mutexes_;
    std::size_t locked_ = 0;
};

} // namespace tenon::core
