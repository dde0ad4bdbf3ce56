// The one converter. It copies a value from any place to any other, and matches fields, enumerators
// and alternatives by name. Calls, properties, text and reloads all use it.
#pragma once

#include <functional>

#include "value/matching.hpp"
#include "value/place.hpp"

namespace tenon::core {

class Converter {
public:
    explicit Converter(Rules rules) noexcept : rules_(rules) {}
    Converter(const Converter&) = delete;
    Converter& operator=(const Converter&) = delete;
    virtual ~Converter() = default;

    // Writes the value of `from` into `to`. A field that `from` lacks keeps its value in a C or C++
    // object, and is zero in a tn_value. After a failure `to` is valid, but may be partly written.
    void convert(const Place& from, const Place& to);

    // Returns the value of `from` as an owned value of the type `shape`.
    OwnedValue to_value(const Place& from, const Shape& shape);

    // Returns `value`, whose type is `shape`, with its bare numbers marked as the enumerators or
    // ticks that they stand for. Code that knows another version of the type can then convert it.
    static OwnedValue marked(OwnedValue value, const Shape& shape) {
        if (TN_LIKELY(!shape.needs_marks)) return value;
        return Converter(Rules::Call).to_value(Place::of_value(value.get(), &shape), shape);
    }

protected:
    // Returns whether an object, a box or a function has the type `shape`. The default suits a
    // caller who has compared the shapes already.
    virtual bool accepts(tn_value /*handle*/, const Shape& /*shape*/) const { return true; }

    // Lets a subclass make a value of the type `shape` in its own way. Returns false to decline.
    virtual bool transform(tn_value /*value*/, const Shape& /*shape*/,
                           OwnedValue& /*result*/) const {
        return false;
    }

    // Returns true if the handle in `to` is to stay, instead of being replaced by that in `from`.
    virtual bool keeps_handle(const Place& /*from*/, const Place& /*to*/) const { return false; }

    // Is told of each C++ handle, such as a connection, that is left out of a tn_value.
    virtual void omit_handle(const Place& /*from*/) const {}

    // Calls `read`, which reads the fields of `record`. That is a C++ object with fresh fields.
    virtual void read_record(const Place& /*record*/, const std::function<void()>& read) const {
        read();
    }

    // Returns true while the converter writes a new element of a C++ container.
    bool is_in_container() const noexcept { return containers_ > 0; }

private:
    // A place that is being read, with any optional around it removed. `value` is its value unless
    // the place has native parts.
    struct Reading : Place {
        bool is_none() const noexcept {
            return !has_native_parts() && tn_value_kind(value) == TN_KIND_NONE;
        }
        bool holds(Shape::Form form, tn_kind kind) const noexcept {
            return has_native_parts() ? shape->form == form : tn_value_kind(value) == kind;
        }
        bool is_sequence() const noexcept;
        std::size_t alternative() const;
        Parts parts() const;

        tn_value value;
    };

    void write(const Reading& from, const Place& to);
    tn_value scalar(const Reading& from, const Shape& to) const;
    tn_value enumerator(const Reading& from, const Shape& to) const;
    void write_any(const Reading& from, const Place& to);
    void write_optional(const Reading& from, const Place& to);
    void write_handle(const Reading& from, const Place& to) const;
    void write_sequence(const Reading& from, const Place& to);
    void write_map(const Reading& from, const Place& to);
    void write_entries_as_pairs(const Reading& from, const Place& to);
    void write_record(const Reading& from, const Place& to);
    void write_small_record(const Place& from, const Place& to);
    void write_fields(const Reading& from, const Place& to);
    void write_named_fields(const Parts& entries, const Shape& shape, const Parts& fields);
    void write_variant(const Reading& from, const Place& to);
    void write_zero(const Place& to);

    template <class Write, class Name> void* insert(const Place& to, Write write_key, Name name);
    template <class Write, class Name>
    void write_elements(const Place& to, std::size_t count, Write write_one, Name name);
    template <class Entries> void write_entries(const Entries& entries, const Place& to);
    template <class Fill> void build(const Place& to, std::size_t count, Fill fill);
    template <class Name> void convert_part(const Place& from, const Place& to, Name name);

    static std::size_t choose_alternative(const Reading& from, const Shape& variant);
    [[noreturn]] static void wrong_type(const Reading& from, const Shape& to);

    const Rules rules_;
    std::size_t depth_ = 0;
    std::size_t containers_ = 0;
    const Matching* last_matching_ = nullptr;
};

} // namespace tenon::core
