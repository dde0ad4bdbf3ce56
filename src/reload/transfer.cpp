#include "reload/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "convert/range.hpp"
#include "signal/connection.hpp"
#include "source/source.hpp"

namespace tenon::core {
namespace {

bool has_range(const StateItem& item) noexcept {
    return item.property && (tn_value_kind(item.property->minimum.get()) != TN_KIND_NONE ||
                             tn_value_kind(item.property->maximum.get()) != TN_KIND_NONE);
}

// A C++ Connection and a C++ Source both begin with their pointer of the C API.
template <class T> T* pointer_in(const Place& place) noexcept {
    return *static_cast<T* const*>(place.data);
}

} // namespace

bool CarryingConverter::keeps_handle(const Place& from, const Place& to) const {
    if (to.shape->subject == "tenon.Connection") {
        const tn_connection* const old = pointer_in<tn_connection>(from);
        return old && old->is_connected() &&
               gives_way(old, old->handler_code, pointer_in<tn_connection>(to) != nullptr);
    }
    if (is_foreign_dispatch_object(from, to)) {
        if (to.shape->subject == TN_TYPE_SOURCE && tn_value_kind(to.load()) == TN_KIND_OBJECT)
            return true;
        fail(TN_WRONG_STATE,
             "it holds a {} that works only in the old process; end that in a stop hook, and "
             "make it again in a start hook",
             to.shape->subject);
    }
    Source* const old =
        to.shape->subject == TN_TYPE_SOURCE ? try_from<Source>(from.load().as.object) : nullptr;
    if (!old) return false;
    const bool has_successor = tn_value_kind(to.load()) == TN_KIND_OBJECT;
    if (const tn_quark method = moving_ ? old->method_of(SideTable::find(moving_->object)) : 0;
        method != 0 &&
        guard(nullptr, [&] { moving_->next.require_method(text_of(method)); }) != TN_OK) {
        if (has_successor) return true;
        fail(TN_MISMATCH, "its source calls the method {}, which the new code lacks",
             text_of(method));
    }
    return gives_way(from.load().as.object, old->handler_code(), has_successor);
}

// Tenon cannot tell which new element of a container stands for which old one.
bool CarryingConverter::gives_way(const void* old, std::uintptr_t handler_code,
                                  bool has_successor) const {
    const bool runs_old_code = std::ranges::any_of(
        old_code_, [&](linker::Extent code) { return code.contains(handler_code); });
    if (runs_old_code && has_successor) return true;
    if (runs_old_code && is_in_container())
        fail(TN_WRONG_STATE, "its handler is a function of the old code; let it name a method, as "
                             "on_event<&T::method>() does, or end it in a stop hook");
    if (moving_) moving_->shared.insert(old);
    return false;
}

void CarryingConverter::read_record(const Place& record, const std::function<void()>& read) const {
    for (const FreshMember& each : fresh_fields_of(record)) check_joined(each, each.native->name);
    read();
}

void check_joined(const FreshMember& member, std::string_view title) {
    if (member.is_running())
        fail(
            TN_WRONG_STATE,
            "{} is a thread that has not been joined, and may use the old state; join it in a stop "
            "hook",
            title);
}

// NOLINTBEGIN(*-optional-access): a route that carries or keeps its item has a destination.
Transfer::Transfer(const StatePlan::Route& route, const Layout* old, const Layout* next,
                   Exchange exchange)
    : from(route.from, old), to(route.to.value(), next), has_range_(has_range(to)),
      is_exchanged_(
          route.fate == StatePlan::Fate::Kept ||
          ((exchange == Exchange::All || (exchange == Exchange::Kept && to.is(TN_MEMBER_KEPT))) &&
           !has_range_ && has_same_layout())) {
    if (!is_exchanged_) return;
    if (to.is(TN_MEMBER_KEPT) && !(to.member->kept && to.member->kept->swap))
        plain_bytes_ = to.member->size;
    else if (to.shape() && to.place(nullptr).is(TN_NATIVE_PLAIN))
        plain_bytes_ = to.shape()->size;
}
// NOLINTEND(*-optional-access)

bool Transfer::has_same_layout() const {
    if (from.shape() != to.shape() || !from.is_in_memory() || to.needs_setter()) return false;
    const Place old = from.place(nullptr);
    const Place next = to.place(nullptr);
    if (old.is(TN_NATIVE_PLAIN) && next.is(TN_NATIVE_PLAIN)) return true;
    if (!from.native_type() || !to.native_type()) return !old.native && !next.native;
    return layouts_agree(*from.native_type(), *to.native_type()) &&
           can_exchange(*next.shape, next.native);
}

void Transfer::exchange(void* old_state, void* new_state) const noexcept {
    auto* const old = static_cast<char*>(from.address(old_state));
    auto* const next = static_cast<char*>(to.address(new_state));
    if (plain_bytes_ > 0)
        std::swap_ranges(old, old + plain_bytes_, next);
    else if (to.member && to.member->kept)
        to.member->kept->swap(old, next);
    else
        core::exchange(to.place(new_state), old);
}

void Transfer::copy(Converter& converter, const Place& value, void* new_state) const {
    // The object's own code may have put the value outside the old range. That is not the new
    // code's fault, so only a value that was within the old range must be within the new one.
    const bool checks_range =
        has_range_ && (!has_range(from) ||
                       is_in_range(*from.property, converter.to_value(value, *from.shape()).get()));
    to.write(converter, value, new_state, checks_range);
}

bool Transfer::points_into(void* old_state, linker::Extent range) const noexcept {
    if (!from.is(TN_MEMBER_KEPT)) return false;
    const auto* const bytes = static_cast<const char*>(from.address(old_state));
    if (const tn_native_kept* const kept = from.member->kept) {
        const auto start = reinterpret_cast<std::uintptr_t>(bytes);
        const linker::Extent itself{start, kept->swap ? start + from.member->size + 1 : start};
        return any_pointer(kept->any_pointer, bytes, true, [&](std::uintptr_t address) {
            return range.contains(address) && !itself.contains(address);
        });
    }
    for (std::size_t at = 0; at + sizeof(void*) <= from.member->size; at += sizeof(void*)) {
        std::uintptr_t word = 0;
        std::memcpy(&word, bytes + at, sizeof word);
        if (range.contains(word)) return true;
    }
    return false;
}

void check_kept(const Transfer& kept, void* old_state, const OldCode& old_code,
                const std::string& title) {
    for (const linker::Extent each : old_code)
        if (kept.points_into(old_state, each))
            fail(TN_WRONG_STATE,
                 "{} is kept, and points into the old code or its statics; clear that pointer in a "
                 "stop hook, or use TENON_FRESH({})",
                 title, text_of(kept.from.member->name));
}

} // namespace tenon::core
