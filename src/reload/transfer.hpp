// Takes one item of an old state, or one static variable, to its place in the new code.
#pragma once

#include "base/platform/linker.hpp"
#include "function/shared_handles.hpp"
#include "object/state_access.hpp"
#include "reload/plan.hpp"

namespace tenon::core {

// The address ranges of the code that a reload replaces.
using OldCode = std::vector<linker::Extent>;

// Converts values for a new state. A source or a connection does not replace one that the new
// constructor has made if its handler is a function of the old code, or a method that is gone.
class CarryingConverter final : public CheckingConverter {
public:
    // The object whose state is being carried. `shared` receives each source and connection that
    // both of its states then hold.
    struct Moving {
        const Object& object;
        const Layout& next;
        SharedHandles& shared;
    };

    // `moving` is null for a static variable.
    explicit CarryingConverter(const OldCode& old_code, const Moving* moving = nullptr) noexcept
        : CheckingConverter(Rules::State), old_code_(old_code), moving_(moving) {}

private:
    bool keeps_handle(const Place& from, const Place& to) const override;
    void read_record(const Place& record, const std::function<void()>& read) const override;
    bool gives_way(const void* old, std::uintptr_t handler_code, bool has_successor) const;

    const OldCode& old_code_;
    const Moving* moving_;
};

// Fails if the member is a thread that has not been joined. `title` names it for the error.
void check_joined(const FreshMember& member, std::string_view title);

class Transfer {
public:
    // Says which items are exchanged instead of copied, where that is possible. None can be if the
    // old item is in another process.
    enum class Exchange : std::uint8_t { None, Kept, All };

    // `route` must carry or keep its item. The layouts are null for a static variable.
    Transfer(const StatePlan::Route& route, const Layout* old, const Layout* next,
             Exchange exchange);

    // Returns true if the item is taken over by exchange(), and false if by copy().
    bool is_exchanged() const noexcept { return is_exchanged_; }
    bool is_kept() const noexcept { return is_exchanged_ && to.is(TN_MEMBER_KEPT); }

    // Swaps the old item with the new one, so a second call undoes the first.
    void exchange(void* old_state, void* new_state) const noexcept;

    // `value` is the old item's place, or that of the value which its getter has given.
    void copy(Converter& converter, const Place& value, void* new_state) const;

    // Returns true if the old item, which is kept, visibly points into the range. Pointers into the
    // item itself do not count if its own code will move it.
    bool points_into(void* old_state, linker::Extent range) const noexcept;

    ItemAccess from;
    ItemAccess to;

private:
    bool has_same_layout() const;

    bool has_range_;
    bool is_exchanged_;
    std::size_t plain_bytes_ = 0; // The size of an item that is exchanged as bytes, or zero.
};

// Fails if the kept item points into the old code. `title` names it for the error.
void check_kept(const Transfer& kept, void* old_state, const OldCode& old_code,
                const std::string& title);

} // namespace tenon::core
