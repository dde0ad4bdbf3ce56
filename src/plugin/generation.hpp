// A generation: one load of one file.
#pragma once

#include <functional>
#include <string>

#include "object/code/owner.hpp"
#include "plugin/image.hpp"

namespace tenon::core {

class Generation final : public Owner {
public:
    // `on_closed` runs under no lock, once the library has been closed, and on each recheck().
    Generation(tn_runtime& runtime, Image image, std::function<void(Generation&)> on_closed);

    const Image& image() const noexcept { return image_; }

    bool is_host() const noexcept override { return false; }

    // Runs the plugin's static initialisers, and stages its types.
    void open();

    // After closing: asks the dynamic linker whether the library has really gone.
    void recheck() noexcept { on_closed_(*this); }
    bool is_mapped() const noexcept;
    std::string obstacle_to_unmapping() const;

private:
    void close() noexcept override;

    // The copy stays open for as long as it is mapped. The linker knows a library by its path, and
    // would hand this one out again to whoever reused the descriptor's number.
    Image image_;
    std::string copy_path_;
    void* library_ = nullptr;
    std::function<void(Generation&)> on_closed_;
};

} // namespace tenon::core
