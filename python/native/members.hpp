// The table in which an attribute's name finds a member of an object's type.
#pragma once

#include <memory>

#include "shape.hpp"
#include "target.hpp"

namespace tenon::python {

struct Member {
    tn_member_kind kind;
    std::uint32_t access;
    tn_quark name;
    const Shape* shape; // It is null for a method whose name has several signatures.
    std::size_t index;
    std::string origin;
    std::string description;
    Ref attribute;
    mutable Ref documentation{}; // It is made when a method is first bound.
};

// Describes one version of one type, and never changes. It keeps no plugin mapped.
class Members {
public:
    // Returns the members that the object has now. Unless `bypasses_cache` is set, this may give a
    // table that has been made for the same revision before.
    static std::shared_ptr<const Members> of(Target& target, bool bypasses_cache = false);

    // `attribute` is a str. Returns null if the type has no such member.
    const Member* find(PyObject* attribute) const {
        const Member* const likely = by_address_[slot_of(attribute)];
        return likely && likely->attribute.get() == attribute ? likely : find_by_text(attribute);
    }

    std::size_t size() const noexcept { return all_.size(); }

    std::uint64_t revision = 0;

private:
    static constexpr std::size_t slots = 64;

    // The names in Python code are interned, so an address nearly always identifies one.
    static std::size_t slot_of(const PyObject* attribute) noexcept {
        return reinterpret_cast<std::uintptr_t>(attribute) * 0x9e3779b97f4a7c15 >> 58;
    }

    void add(const tn_member_info& info);
    const Member* find_by_text(PyObject* attribute) const;

    std::vector<Member> all_;
    std::array<const Member*, slots> by_address_{};
    Ref indices_ = Ref::adopt(PyDict_New());
};

} // namespace tenon::python
