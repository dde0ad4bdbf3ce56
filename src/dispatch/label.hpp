// A queue's label in 15 bytes. Short text is stored inline, and longer text on the heap.
#pragma once

#include <cstring>
#include <string_view>
#include <utility>

namespace tenon::core {

class Label {
public:
    Label() = default;
    explicit Label(std::string_view text) : is_long_(text.size() >= sizeof bytes_) {
        char* const place = is_long_ ? new char[text.size() + 1] : bytes_;
        place[text.copy(place, text.size())] = '\0';
        if (is_long_) std::memcpy(bytes_, static_cast<const void*>(&place), sizeof place);
    }
    Label(Label&& other) noexcept : is_long_(std::exchange(other.is_long_, false)) {
        std::memcpy(bytes_, other.bytes_, sizeof bytes_);
    }
    ~Label() {
        if (is_long_) delete[] c_str();
    }

    const char* c_str() const noexcept {
        const char* text = bytes_;
        if (is_long_) std::memcpy(static_cast<void*>(&text), bytes_, sizeof text);
        return text;
    }

private:
    char bytes_[14] = {};
    bool is_long_ = false;
};

} // namespace tenon::core
