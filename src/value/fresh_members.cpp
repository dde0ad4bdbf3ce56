#include "value/fresh_members.hpp"

#include <algorithm>
#include <thread>

#include "base/deadline.hpp"

namespace tenon::core {
namespace {

// Finds which of some addresses lie in the memory that values have allocated.
class OwnedMemorySearch {
public:
    OwnedMemorySearch(const Addresses& wanted, bool in_containers) noexcept
        : wanted_(wanted), in_containers_(in_containers) {}

    // A list may be long, so this keeps the places that are still to be visited in a vector.
    void search(const Place& root) {
        root_ = root;
        for (add(root); !pending_.empty();) {
            const Place next = pending_.back();
            pending_.pop_back();
            visit(next);
        }
    }

    Addresses found;

private:
    using Form = Shape::Form;

    void add(const Place& place) {
        const Form form = place.shape->form;
        if (!in_containers_ && form != Form::Optional && form != Form::Record &&
            form != Form::Tuple && form != Form::Array)
            return;
        if (place.is(TN_NATIVE_WHOLE) || place.is(TN_NATIVE_PARTS) ||
            place.is(TN_NATIVE_CONTIGUOUS))
            pending_.push_back(place);
    }

    // An empty vector may have reserved room, so the first byte always counts.
    void note(const void* start, std::size_t size, std::size_t bytes_before = 0) {
        const auto begin = reinterpret_cast<std::uintptr_t>(start);
        if (!start || begin - reinterpret_cast<std::uintptr_t>(root_.data) < root_.native->size)
            return;
        found.insert(found.end(), std::ranges::lower_bound(wanted_, begin - bytes_before),
                     std::ranges::lower_bound(wanted_, begin + std::max<std::size_t>(size, 1)));
    }

    void visit(const Place& place) {
        const Shape& shape = *place.shape;
        if (place.is(TN_NATIVE_WHOLE)) {
            const tn_value value = place.load();
            if (shape.form == Form::String || shape.form == Form::List)
                note(value.as.data,
                     tn_value_size(value) * (shape.parts.empty() ? 1 : shape.part().size));
            return;
        }
        if (shape.form == Form::Variant && place.native->count(place.data) >= shape.parts.size())
            return;
        const Parts parts(place);
        if (place.is(TN_NATIVE_CONTIGUOUS)) {
            const void* first = nullptr;
            place.native->locate(place.data, &first);
            note(first, parts.size() * place.native->parts[0]->size);
        }
        // An iterator of a list, a set or a map points at links that lie before the element.
        constexpr std::size_t links = 4 * sizeof(void*);
        const bool allocates_each = place.is(TN_NATIVE_PARTS) && place.native->prepare;
        const bool has_links = shape.is_sequence() || shape.form == Form::Map;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (allocates_each) note(parts[i].data, parts[i].native->size, has_links ? links : 0);
            add(parts[i]);
        }
    }

    const Addresses& wanted_;
    const bool in_containers_;
    Place root_{};
    std::vector<Place> pending_;
};

Addresses pointers_in(PointerSearch search, const void* object) {
    constexpr std::uintptr_t first_page_end = 4096;
    Addresses all;
    const bool has_failed = any_pointer(search, object, false, [&](std::uintptr_t address) {
        return address >= first_page_end &&
               guard(nullptr, [&] { all.push_back(address); }) != TN_OK;
    });
    if (has_failed) throw std::bad_alloc();
    std::ranges::sort(all);
    return all;
}

} // namespace

Addresses pointers_into(std::span<const Place> owners, PointerSearch search, const void* object,
                        bool in_containers) {
    if (owners.empty()) return {};
    const Addresses all = pointers_in(search, object);
    if (all.empty()) return {};
    OwnedMemorySearch memory(all, in_containers);
    for (const Place& each : owners) memory.search(each);
    std::ranges::sort(memory.found);
    return std::move(memory.found);
}

bool InnerPointers::dangle(std::span<const Place> members, bool may_be_reset) const {
    if (found_.empty()) return false;
    const Addresses sound = pointers_into(members, fresh_->any_pointer, owner_, may_be_reset);
    return any_pointer(fresh_->any_pointer, owner_, false, [&](std::uintptr_t address) {
        return std::ranges::binary_search(found_, address) &&
               !std::ranges::binary_search(sound, address);
    });
}

std::vector<FreshMember> fresh_fields_of(const Place& record) {
    std::vector<FreshMember> fields;
    for (const tn_native_fresh* const* each = record.native->fresh; each && *each; ++each)
        fields.push_back({*each, record.data});
    return fields;
}

// The object's own code may take its mutexes in any order, so this never waits while holding one.
LockedMembers::LockedMembers(std::vector<FreshMember> members) : mutexes_(std::move(members)) {
    for (const FreshMember& each : mutexes_)
        if (each.is_running())
            fail(TN_WRONG_STATE,
                 "the thread in {} is running, and may change it; stop the object first",
                 each.native->name);
    std::erase_if(mutexes_, [](const FreshMember& each) { return !each.native->try_lock; });
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
    while (locked_ < mutexes_.size()) {
        const FreshMember& next = mutexes_[locked_];
        if (next.native->try_lock(next.owner)) {
            ++locked_;
            continue;
        }
        unlock();
        if (Clock::now() > deadline)
            fail(TN_TIMED_OUT, "its mutex {} has stayed locked for a second", next.native->name);
        std::this_thread::yield();
    }
}

void LockedMembers::unlock() noexcept {
    for (; locked_ > 0; --locked_)
        mutexes_[locked_ - 1].native->unlock(mutexes_[locked_ - 1].owner);
}

} // namespace tenon::core
