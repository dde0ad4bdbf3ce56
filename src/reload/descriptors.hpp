// Guesses which of a carried value's numbers are file descriptors.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "value/shape.hpp"

namespace tenon::core {

// The descriptors that an object's old state and its new one may both hold.
struct SharedDescriptors {
    // These lie in members that get the constructor's value before the destructor runs. The
    // destructors of their elements could close them.
    std::vector<int> in_elements;
    // The object's own destructor could close these.
    std::vector<int> in_state;
};

// Searches the values of one class's objects. It runs behind closed gates, so it remembers its
// answers from one object to the next.
class DescriptorSearch {
public:
    DescriptorSearch() noexcept;

    // Says what a search of a value with some shape could find.
    struct Contents {
        bool has_numbers = false;
        // True if it has structs that an assignment destroys, such as the elements of a vector.
        bool has_struct_elements = false;
    };
    Contents contents_of(const Shape& shape);

    // Adds to `found` each integer in `value` that is an open descriptor. One that lies in a
    // container does not count if the same part of the other elements is plainly other data.
    void add(tn_value value, std::vector<int>& found);

    // Call this if an old object may have opened a descriptor since the last search.
    void forget_descriptors() noexcept { is_open_.clear(); }

private:
    bool is_open(std::int64_t number);

    const std::int64_t limit_; // Every descriptor is below this number.
    std::map<int, bool> is_open_;
    std::map<const Shape*, Contents> contents_;
};

// The descriptors that plugins have opened in the old process of a reload, and in the new one.
struct ForeignDescriptors {
    // Fails if `old`, which is the value of the member or static `title`, holds a descriptor of the
    // old process. `constructed` is the value that the new code has given it.
    //
    // A counter may equal a descriptor by chance. So a number counts only if that part of both
    // values holds nothing but descriptors and negative numbers, and the new code has not opened it
    // again.
    void check(tn_value old, tn_value constructed, std::string_view title) const;

    std::set<int> there;
    std::set<int> here;
};

} // namespace tenon::core
