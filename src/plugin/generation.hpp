// A generation: one load of one file.
#pragma once

#include <functional>

#include "object/code/module.hpp"
#include "object/code/owner.hpp"
#include "plugin/image.hpp"

namespace tenon::core {

// Each keeps loaded a plugin that another needs.
using Dependencies = std::vector<std::shared_ptr<void>>;

class Generation final : public Owner {
public:
    // `on_closed` runs under no lock, once the library has been closed, and on each recheck().
    Generation(tn_runtime& runtime, Image image, Dependencies dependencies,
               std::function<void(Generation&)> on_closed);

    const Image& image() const noexcept { return image_; }
    std::string_view plugin() const noexcept override { return image_.manifest.name; }

    // Runs the plugin's static initialisers, stages its types and runs its init hook.
    void open();

    // Runs its stop hook.
    void stop() noexcept;

    // The libraries that it runs in an older state than that of their files.
    const std::vector<std::string>& stale_libraries() const noexcept { return stale_libraries_; }

    // After closing: asks the dynamic linker whether the library has really gone.
    void recheck() noexcept { on_closed_(*this); }
    bool is_mapped() const noexcept;
    bool is_kept() const noexcept { return is_kept_; } // Tenon itself has left it mapped.
    std::string obstacle_to_unmapping() const;

private:
    const Module& link();
    void initialise();
    void shut_down();
    void run_hook(tn_hook which, const Class& gate) noexcept;
    void close() noexcept override;

    // The file stays open for as long as it is mapped. The linker knows a library by its path, and
    // would hand this one out again to whoever reused the descriptor's number.
    Image image_;
    Dependencies dependencies_;
    std::string linker_path_;
    linker::Library library_;
    std::vector<std::string> stale_libraries_;
    PluginHooks hooks_{};
    bool is_initialised_ = false;
    bool is_kept_ = false;
    bool shares_statics_ = false;
    std::function<void(Generation&)> on_closed_;
};

} // namespace tenon::core
