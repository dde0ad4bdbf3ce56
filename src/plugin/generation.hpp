// A generation is one load of one plugin file. It owns the mapped library, and the arenas of all
// the objects, functions and tasks that run its code.
#pragma once

#include <functional>

#include "export/exports.hpp"
#include "plugin/child_process.hpp"
#include "plugin/private_copy.hpp"
#include "plugin/statics_snapshot.hpp"

namespace tenon::core {

// While one of these handles exists, a plugin that the generation needs stays loaded.
using Dependencies = std::vector<std::shared_ptr<void>>;

class Generation final : public Owner {
public:
    // `on_closed` is called when nothing can reach the code any more. Each recheck() calls it
    // again, to find out whether the library has since been unmapped. No lock is held during these
    // calls.
    Generation(tn_runtime& runtime, Image image, Dependencies dependencies,
               std::function<void(Generation&)> on_closed);

    const Image& image() const noexcept { return image_; }
    std::string_view plugin() const noexcept override { return image_.manifest.name; }
    std::string_view version() const noexcept override { return image_.manifest.version; }
    const char* path() const noexcept override { return image_.origin.path.c_str(); }
    bool is_for_first_abi() const noexcept override { return image_.manifest.is_for_first_abi; }

    // Returns null unless the plugin is isolated. Its code is then never mapped in this process,
    // and the generation's classes are those of proxies.
    ChildProcess* child() const noexcept { return child_.get(); }
    bridge::SharedChannel living_process() override { return child_ ? child_->living() : nullptr; }

    // Maps the library, which runs its static initialisers. Then it runs the exports, and gives the
    // generation its classes. The classes are not published yet, so no other thread can use them.
    void open();

    // Returns the contents that the plugin's file had when it was loaded. It may return nothing if
    // the generation has been closed. The plugin must not be linked into the program.
    std::optional<std::string> original_bytes() const;

    linker::Extent extent() const noexcept { return extent_; }
    const Definitions& statics() const noexcept { return statics_; }

    // Names the statics that have changed since the init hook, and that no TENON_STATIC lists.
    std::vector<std::string> changed_unlisted_statics() const;

    bool has_hook(tn_hook which) const noexcept { return hooks_[which] != nullptr; }

    // These run the plugin's init, stop and shutdown hooks. stop() and shut_down() each run their
    // hook at most once for each successful initialise(). The class Generations decides when
    // initialise() and shut_down() may be called.
    void initialise();
    void stop() noexcept;
    void shut_down() noexcept;
    bool is_set_up() const noexcept { return needs_shutdown_; }

    // Closes the library of a generation that is closed and has been shut down. Only the first call
    // does anything.
    void close_library() noexcept;

    // Use these three functions after the generation has been closed, to find out whether the
    // dynamic linker has really unmapped the library.
    void recheck() noexcept { on_closed_(*this); }
    bool is_mapped() const noexcept;
    std::string obstacle_to_unmapping() const;

    // Returns whether Tenon itself has chosen to leave the library mapped for ever.
    bool is_kept() const noexcept { return !why_kept_.empty(); }

    // Returns the path by which the dynamic linker knows the library, or an empty string.
    std::string_view linker_path() const noexcept {
        return copy_ ? std::string_view(copy_->path()) : "";
    }

private:
    const Module& link();
    void open_library();
    void run_hook(tn_hook which, const tn_gate& gate) noexcept;
    void close() noexcept override;

    Image image_;
    Dependencies dependencies_;
    std::unique_ptr<ChildProcess> child_;
    std::optional<PrivateCopy> copy_;
    linker::Library library_;
    std::string why_kept_;
    PluginHooks hooks_{};
    Definitions statics_;
    std::optional<StaticsSnapshot> first_statics_;
    linker::Extent extent_;
    bool needs_stop_ = false;
    std::atomic<bool> needs_shutdown_ = false;
    std::atomic<bool> is_library_closed_ = false;
    bool shares_statics_ = false;
    std::function<void(Generation&)> on_closed_;
};

} // namespace tenon::core
