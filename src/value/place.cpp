#include "value/place.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include <alloca.h>

namespace tenon::core {
namespace {

using Form = Shape::Form;

// Computes a fingerprint of all the memory that an object of one type owns.
class Fingerprint {
public:
    void add(std::uint64_t number) noexcept {
        hash = (hash ^ number) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }

    void add(const Shape& shape, const tn_native& native) {
        const auto [entry, is_new] = numbers_.emplace(&native, numbers_.size());
        add(entry->second);
        if (!is_new) return;
        is_private |= (native.flags & TN_NATIVE_PRIVATE) != 0;
        for (const std::uint64_t each : {std::uint64_t{shape.id}, native.size, native.alignment,
                                         native.name, native.identity ? native.identity() : 0})
            add(each);
        if (!native.parts) return;
        if (native.form == TN_NATIVE_PACKED) return add(shape, *native.parts[0]);
        if (shape.form == Form::Record) add_offsets(shape, native);
        for (std::size_t i = 0; i < shape.parts.size(); ++i) add(shape.part(i), *native.parts[i]);
    }

    std::uint64_t hash = 0;
    bool is_private = false;

private:
    // Locating a record's fields reads no memory, so any aligned address will do.
    void add_offsets(const Shape& shape, const tn_native& native) {
        const std::uintptr_t start = native.alignment * 4096;
        const Parts fields(
            {&shape, &native, reinterpret_cast<void*>(start)}); // NOLINT(*-int-to-ptr)
        for (std::size_t i = 0; i < fields.size(); ++i)
            add(reinterpret_cast<std::uintptr_t>(fields[i].data));
    }

    std::map<const tn_native*, std::size_t> numbers_;
};

// Runs the check of each record within a type. `seen` has the types that have been checked.
void check_records(const tn_native& native, std::set<const tn_native*>& seen) {
    if (!seen.insert(&native).second) return;
    if (native.check) check_native(native.check());
    for (const tn_native* const* part = native.parts; part && *part; ++part)
        check_records(**part, seen);
}

std::uint64_t fingerprint_of(tn_native_type& type) {
    if (const std::uint64_t known = __atomic_load_n(&type.layout, __ATOMIC_RELAXED)) return known;
    Fingerprint fingerprint;
    fingerprint.add(*Place::of_native(type, nullptr).shape, *type.native);
    fingerprint.add(reinterpret_cast<std::uintptr_t>(type.allocate));
    if (fingerprint.is_private) fingerprint.add(reinterpret_cast<std::uintptr_t>(&type));
    __atomic_store_n(&type.layout, fingerprint.hash | 1, __ATOMIC_RELAXED);
    return fingerprint.hash | 1;
}

} // namespace

Place Place::of_native(tn_native_type& type, void* data) {
    const Shape* shape = Shape::find(__atomic_load_n(&type.shape, __ATOMIC_ACQUIRE));
    if (TN_UNLIKELY(!shape)) {
        std::set<const tn_native*> seen;
        check_records(*type.native, seen);
        shape = &Shape::parse(type.signature);
        __atomic_store_n(&type.shape, shape->id, __ATOMIC_RELEASE);
    }
    return {shape, type.native, data};
}

Place Place::of_native(tn_native_ref object) {
    // NOLINTNEXTLINE(*-int-to-ptr)
    return of_native(*reinterpret_cast<tn_native_type*>(object.type & ~std::uintptr_t{1}),
                     object.data);
}

tn_value Place::load() const noexcept {
    if (!native) return *static_cast<const tn_value*>(data);
    return native->form == TN_NATIVE_PLAIN ? load_plain(*shape, data) : native->get(data);
}

void Place::store(tn_value value) const {
    if (!native)
        const OwnedValue old(
            std::exchange(*static_cast<tn_value*>(data), OwnedValue::copy(value).detach()));
    else if (native->form == TN_NATIVE_PLAIN)
        store_plain(*shape, value, data);
    else
        check_native(native->set(data, value));
}

bool layouts_agree(tn_native_type& one, tn_native_type& other) {
    return fingerprint_of(one) == fingerprint_of(other);
}

Parts::Parts(const Place& whole)
    : count_(whole.shape->parts.size()), shapes_(whole.shape->parts.data()),
      natives_(whole.native->parts), period_(count_) {
    if (whole.shape->form == Form::Variant)
        count_ = 1, first_ = whole.native->count(whole.data);
    else if (whole.shape->form == Form::Array)
        count_ = whole.shape->length;
    else if (whole.native->count)
        count_ *= whole.native->count(whole.data);
    if (count_ == 0) return;
    if (count_ > few_addresses_.size() && whole.is(TN_NATIVE_PARTS))
        many_addresses_ = std::make_unique_for_overwrite<const void*[]>(count_);
    addresses_ = many_addresses_ ? many_addresses_.get() : few_addresses_.data();
    whole.native->locate(whole.data, addresses_);
    if (whole.is(TN_NATIVE_CONTIGUOUS)) {
        base_ = static_cast<char*>(const_cast<void*>(*std::exchange(addresses_, nullptr)));
        stride_ = natives_[0]->size;
    }
}

Parts::Parts(tn_value whole, const Shape* declared)
    : base_(static_cast<char*>(const_cast<void*>(whole.as.data))), stride_(sizeof(tn_value)) {
    const tn_kind kind = tn_value_kind(whole);
    if (kind == TN_KIND_ARRAY) {
        count_ = tn_value_size(whole);
        sole_shape_ = &Shape::of_number(tn_value_number(whole));
        native_ = &plain_native;
        stride_ = sole_shape_->size;
        return;
    }
    if (tn_value_shape(whole) != 0) declared = &shape_of(whole);
    if (declared && !declared->parts.empty()) {
        shapes_ = declared->parts.data();
        period_ = declared->parts.size();
    }
    if (kind == TN_KIND_STRUCT) {
        count_ = shape_of(whole).labels.size();
        fields_ = shape_of(whole).labels.data();
        native_ = &plain_native;
    } else if (kind == TN_KIND_VARIANT) {
        count_ = 1;
        first_ = items_of(whole)[0].as.u;
        base_ += sizeof(tn_value);
    } else {
        count_ = items_of(whole).size();
    }
}

tn_value Parts::as_array() const noexcept {
    if (addresses_ || fields_ || period_ != 1 || count_ == 0) return tn_value_none();
    const Place first = (*this)[0];
    if (!first.is(TN_NATIVE_PLAIN) || first.shape->form != Form::Number) return tn_value_none();
    return tn_value_array(first.shape->number, base_, count_);
}

Temporary::Temporary(const Shape* shape, const tn_native& native)
    : place_{shape, &native, small_.data()} {
    if (native.size > small_.size() || native.alignment > 16) {
        std::size_t room = native.size + native.alignment;
        large_ = std::make_unique_for_overwrite<char[]>(room);
        place_.data = large_.get();
        std::align(native.alignment, native.size, place_.data, room);
    }
    check_native(native.construct(place_.data));
}

Temporary::~Temporary() {
    if (place_.native->destroy) place_.native->destroy(place_.data);
}

bool can_exchange(const Shape& shape, const tn_native* native) noexcept {
    if (!native || native->swap || native->form == TN_NATIVE_PLAIN) return true;
    if (shape.form != Form::Record || native->form != TN_NATIVE_PARTS) return false;
    for (std::size_t i = 0; i < shape.parts.size(); ++i)
        if (!can_exchange(shape.part(i), native->parts[i])) return false;
    return true;
}

void exchange(const Place& one, void* other) noexcept {
    if (one.native && one.native->swap) return one.native->swap(one.data, other);
    auto* const bytes = static_cast<char*>(one.data);
    if (!one.has_native_parts()) {
        std::swap_ranges(bytes, bytes + (one.native ? one.shape->size : sizeof(tn_value)),
                         static_cast<char*>(other));
        return;
    }
    // This must not fail, so the addresses go on the stack. A record has few enough fields for
    // that.
    const std::size_t count = one.shape->parts.size();
    auto** const fields = static_cast<const void**>(alloca((count + 1) * sizeof(void*)));
    one.native->locate(one.data, fields);
    for (std::size_t i = 0; i < count; ++i) {
        const std::ptrdiff_t offset = static_cast<const char*>(fields[i]) - bytes;
        exchange({&one.shape->part(i), one.native->parts[i], bytes + offset},
                 static_cast<char*>(other) + offset);
    }
}

} // namespace tenon::core

bool tn_native_agrees(tn_native_type* one, tn_native_type* other) noexcept {
    bool agrees = false;
    tenon::core::guard(nullptr, [&] { agrees = tenon::core::layouts_agree(*one, *other); });
    return agrees;
}
