// Builds and reads the lists and maps in which parts of the library send data to each other.
#pragma once

#include <vector>

#include "value/value.hpp"

namespace tenon::core {

inline tn_value text_value(std::string_view text) noexcept {
    return tn_value_string(text.data(), text.size());
}

inline tn_value object_value(tn_object* object) noexcept {
    return tn_value_handle(TN_KIND_OBJECT, object);
}

inline OwnedValue list_value(const std::vector<OwnedValue>& items) {
    static_assert(sizeof(OwnedValue) == sizeof(tn_value));
    return OwnedValue::copy(
        tn_value_list(reinterpret_cast<const tn_value*>(items.data()), items.size()));
}

// Collects the entries of a map whose keys are strings. It copies each key and value.
class MapBuilder {
public:
    MapBuilder& add(std::string_view key, OwnedValue value) {
        entries_.push_back(OwnedValue::string(key));
        entries_.push_back(std::move(value));
        return *this;
    }
    MapBuilder& add(std::string_view key, tn_value value) {
        return add(key, OwnedValue::copy(value));
    }
    MapBuilder& add(std::string_view key, std::string_view text) {
        return add(key, OwnedValue::string(text));
    }

    // Adds nothing if the list is empty, since list_in() reads a missing entry as an empty list.
    MapBuilder& add_unless_empty(std::string_view key, const std::vector<OwnedValue>& list) {
        return list.empty() ? *this : add(key, list_value(list));
    }

    // Adds nothing if the flag is false, since flag_in() reads a missing entry as false.
    MapBuilder& add_if_set(std::string_view key, bool flag) {
        return flag ? add(key, tn_value_bool(true)) : *this;
    }

    OwnedValue build() const {
        return OwnedValue::copy(
            tn_value_map(reinterpret_cast<const tn_value*>(entries_.data()), entries_.size() / 2));
    }

private:
    std::vector<OwnedValue> entries_;
};

// These read the entry `key` of a map. If it is missing or of another kind, they return none, an
// empty list or string, null or false. What they return still belongs to the map.
inline tn_value value_in(tn_value map, const char* key) noexcept {
    tn_value found = tn_value_none();
    tn_value_field(map, key, &found);
    return found;
}
inline std::span<const tn_value> list_in(tn_value map, const char* key) {
    const tn_value found = value_in(map, key);
    return has_items(found) ? items_of(found) : std::span<const tn_value>();
}
inline std::string text_in(tn_value map, const char* key) {
    const tn_value found = value_in(map, key);
    return std::string(tn_value_kind(found) == TN_KIND_STRING ? text_of(found) : "");
}
inline tn_object* handle_in(tn_value map, const char* key) noexcept {
    const tn_value found = value_in(map, key);
    return is_handle(found) ? found.as.object : nullptr;
}
inline bool flag_in(tn_value map, const char* key) noexcept {
    const tn_value found = value_in(map, key);
    return tn_value_kind(found) == TN_KIND_BOOL && found.as.u != 0;
}

} // namespace tenon::core
