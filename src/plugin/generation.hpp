// A generation is one load of one plugin file. It owns the mapped library and all that runs its
// code.
#pragma once

#include <functional>

#include "export/exports.hpp"
#include "plugin/image.hpp"

namespace tenon::core {

// While one of these handles exists, a plugin that the generation needs stays loaded.
using Dependencies = std::vector<std::shared_ptr<void>>;

class Generation final : public Owner {
public:
    // `on_closed` runs under no lock, once nothing can reach the code, and on each recheck().
    Generation(tn_runtime& runtime, Image image, Dependencies dependencies,
               std::function<void(Generation&)> on_closed);

    const Image& image() const noexcept { return image_; }
    std::string_view plugin() const noexcept override { return image_.manifest.name; }

    // Maps the library, which runs its static initialisers. Then it runs the exports, and gives the
    // generation its classes. No type leads to the classes yet.
    void open();

    linker::Extent extent() const noexcept { return extent_; }
    bool has_hook(tn_hook which) const noexcept { return hooks_[which] != nullptr; }

    // These run the plugin's three hooks. The last two do nothing unless the init hook has
    // succeeded since they last ran. Generations decides when the first and the last may run.
    void initialise();
    void stop() noexcept;
    void shut_down() noexcept;
    bool is_set_up() const noexcept { return needs_shutdown_; }

    // Closes the library of a generation that is closed and has been shut down. Only the first call
    // does anything.
    void close_library() noexcept;

    // Returns the libraries that it needs whose files have changed since they were mapped, and
    // whose old code it therefore runs.
    const std::vector<std::string>& stale_libraries() const noexcept { return stale_libraries_; }

    // Use these after closing, to find out whether the dynamic linker has really unmapped the
    // library.
    void recheck() noexcept { on_closed_(*this); }
    bool is_mapped() const noexcept;
    std::string obstacle_to_unmapping() const;

    // Returns whether Tenon itself has chosen to leave the library mapped for ever.
    bool is_kept() const noexcept { return is_kept_; }

private:
    const Module& link();
    void run_hook(tn_hook which, const tn_gate& gate) noexcept;
    void close() noexcept override;

    // The file stays open for as long as it is mapped. The linker knows a library by its path, and
    // the path contains the descriptor's number. So it would give this library to the next plugin
    // whose file got the same number.
    Image image_;
    Dependencies dependencies_;
    std::string linker_path_;
    linker::Library library_;
    std::vector<std::string> stale_libraries_;
    PluginHooks hooks_{};
    linker::Extent extent_;
    bool needs_stop_ = false;
    std::atomic<bool> needs_shutdown_ = false;
    std::atomic<bool> is_library_closed_ = false;
    bool is_kept_ = false;
    bool shares_statics_ = false;
    std::function<void(Generation&)> on_closed_;
};

} // namespace tenon::core
