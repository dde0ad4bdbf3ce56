// A place is memory that holds a value: a tn_value, a C value, or a C++ object that a tn_native
// describes. The converter reads and writes all three through the classes here.
#pragma once

#include <array>
#include <memory>

#include <tenon/detail/native.h>

#include "value/value.hpp"

namespace tenon::core {

// Describes any C value, whose layout follows from its shape.
inline constexpr tn_native plain_native{};

// Throws the error that a function of a tn_native has returned, if there is one.
inline void check_native(tn_error* error) {
    if (TN_UNLIKELY(error)) throw Failure(error);
}

struct Place {
    // Returns the place of a field of a C state, which is a C value if its shape is plain, and
    // otherwise a tn_value.
    static Place of_field(const Shape& shape, void* data) noexcept {
        return {&shape, shape.plain() ? &plain_native : nullptr, data};
    }

    // Returns the place that `value` is in. It must not be written unless the value is owned.
    // `shape` is the value's declared type, or null if that is not known.
    static Place of_value(const tn_value& value, const Shape* shape) noexcept {
        return {shape, nullptr, const_cast<tn_value*>(&value)};
    }

    // Returns the place of a C++ object. The first call parses the type's signature, and fails if
    // that leaves out a data member.
    static Place of_native(tn_native_type& type, void* data);
    static Place of_native(tn_native_ref object);

    bool is(tn_native_form form) const noexcept { return native && native->form == form; }

    // Returns whether the place holds a C++ container or record, which has no tn_value.
    bool has_native_parts() const noexcept { return native && native->form >= TN_NATIVE_PARTS; }

    // These read and write a place without native parts. load() returns a borrowed value. The value
    // given to store() must have the place's shape, and is copied.
    tn_value load() const noexcept;
    void store(tn_value value) const;

    const Shape* shape;
    const tn_native* native; // It is null if the place holds a tn_value.
    void* data;
};

// Returns whether two binaries can use each other's objects of these types.
bool layouts_agree(tn_native_type& one, tn_native_type& other);

// The places of the fields, elements or entries of one value. A map's keys have the even indices.
class Parts {
public:
    // Finds the parts of a C++ object. A variant must have a value, which is its one part.
    explicit Parts(const Place& whole);

    // Finds the parts of an array, a struct or a value with items, whose type `declared` may be
    // null. A variant has one part.
    Parts(tn_value whole, const Shape* declared);

    Parts(const Parts&) = delete;
    Parts& operator=(const Parts&) = delete;
    ~Parts() = default;

    std::size_t size() const noexcept { return count_; }

    Place operator[](std::size_t index) const noexcept {
        const std::size_t type = first_ + (period_ <= 2 ? index & (period_ - 1) : index % period_);
        void* const data = addresses_ ? const_cast<void*>(addresses_[index])
                                      : base_ + (fields_ ? fields_[index].value : index * stride_);
        return {shapes_[type], natives_ ? natives_[type] : native_, data};
    }

    // Returns the parts as a borrowed array, or none unless they are numbers that lie side by side.
    tn_value as_array() const noexcept;

private:
    std::size_t count_ = 0;

    // The parts' types repeat after `period_` parts. If `natives_` is null, all have `native_`.
    const Shape* sole_shape_ = nullptr;
    const Shape* const* shapes_ = &sole_shape_;
    const tn_native* const* natives_ = nullptr;
    const tn_native* native_ = nullptr;
    std::size_t first_ = 0;
    std::size_t period_ = 1;

    // The parts lie at `addresses_`, or else beyond `base_`: at the offsets of a struct's
    // `fields_`, or `stride_` bytes apart.
    const void** addresses_ = nullptr;
    char* base_ = nullptr;
    const Shape::Label* fields_ = nullptr;
    std::size_t stride_ = 0;
    std::array<const void*, 12> few_addresses_; // NOLINT(*-member-init): locate() fills it.
    std::unique_ptr<const void*[]> many_addresses_;
};

// A newly constructed C++ object, which lives as long as this does.
class Temporary {
public:
    Temporary(const Shape* shape, const tn_native& native);
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary();

    const Place& place() const noexcept { return place_; }

private:
    alignas(16) std::array<char, 64> small_; // NOLINT(*-member-init): the object is built in it.
    std::unique_ptr<char[]> large_;
    Place place_;
};

// can_exchange() returns whether exchange() works for a type. exchange() swaps the contents of two
// places, which must have the same shape and layout.
bool can_exchange(const Shape& shape, const tn_native* native) noexcept;
void exchange(const Place& one, void* other) noexcept;

} // namespace tenon::core
