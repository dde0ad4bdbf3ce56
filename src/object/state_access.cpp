#include "object/state_access.hpp"

#include <algorithm>

#include <tenon/dispatch.h>

#include "convert/range.hpp"
#include "function/proxy.hpp"
#include "object/state.hpp"

namespace tenon::core {
namespace {

std::ptrdiff_t offset_of(const Definition* type, const Layout* layout) noexcept {
    return type && layout
               ? std::ranges::find(layout->storage.levels, type, &Level::definition)->offset
               : 0;
}

} // namespace

OwnedValue convert_for_state(Converter& converter, const Place& from, const Shape& to,
                             tn_native_type* native) {
    if (!native || !native->native->construct || from.shape == &to)
        return converter.to_value(from, to);
    const Temporary made(&to, *native->native);
    converter.convert(from, made.place());
    return converter.to_value(made.place(), to);
}

bool is_foreign_dispatch_object(const Place& from, const Place& to) {
    const std::string& type = to.shape->subject;
    return (type == TN_TYPE_QUEUE || type == TN_TYPE_SOURCE || type == TN_TYPE_SEMAPHORE ||
            type == TN_TYPE_GROUP) &&
           is_proxy(*from.load().as.object);
}

ItemAccess::ItemAccess(const StateItem& item, const Layout* layout)
    : StateItem(item), shape_(shape()), accessors_offset_(offset_of(property_type, layout)) {
    offset_ = member ? static_cast<std::uintptr_t>(offset_of(member_type, layout)) + member->offset
                     : static_cast<std::uintptr_t>(accessors_offset_) + property->field.value_or(0);
    if (shape_)
        native_ = member && member->native ? member->native->native
                                           : Place::of_field(*shape_, nullptr).native;
}

OwnedValue ItemAccess::read(void* state) const {
    if (is_in_memory()) return Converter(Rules::State).to_value(place(state), *shape_);
    return read_property(*property, static_cast<char*>(state) + accessors_offset_);
}

void ItemAccess::write(Converter& converter, const Place& from, void* state,
                       bool checks_range) const {
    checks_range &= property && can_have_range(*shape_);
    if (!needs_setter() && !checks_range) return converter.convert(from, place(state));
    const OwnedValue value = convert_for_state(converter, from, *shape_, native_type());
    if (checks_range) check_range(*property, value.get());
    if (needs_setter())
        write_property(*property, static_cast<char*>(state) + accessors_offset_, value.get());
    else
        converter.convert(Place::of_value(value.get(), shape_), place(state));
}

} // namespace tenon::core
