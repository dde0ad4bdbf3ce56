// Decides which code the child process of an isolated plugin gets for the other plugins that it
// uses. The child reads no such code from disk: it asks the host when it is about to load a plugin.
#pragma once

#include <map>
#include <set>

#include "plugin/image.hpp"
#include "value/maps.hpp"

namespace tenon::core {

// The contents that a plugin's file once had, kept where no build can change them.
struct SealedPlugin {
    SealedPlugin(const Image& image, std::string_view bytes);

    const Origin origin;
    const std::string name;
    const std::string manifest;
    const File file;
};

using SharedSealedPlugin = std::shared_ptr<const SealedPlugin>;

// Each generation of an isolated plugin has one of these, which serves all its processes.
class NeededPlugins final : public PluginSupplier {
public:
    // Use this constructor for the first generation of the isolated plugin `user`.
    explicit NeededPlugins(tn_plugin& user) : user_(user) {}

    // Use this constructor in a reload; `earlier` serves the old generation. `incoming` has the new
    // code of the plugins in the same reload, and counts for only as long as the caller keeps that
    // code.
    NeededPlugins(const NeededPlugins& earlier, const std::vector<SharedSealedPlugin>& incoming);

    // Returns null unless the image is that of an isolated plugin.
    static const NeededPlugins* of(const Image& image) noexcept {
        return static_cast<const NeededPlugins*>(image.supplier.get());
    }

    std::vector<OwnedValue> list_for_new_process() override;
    OwnedValue hand_out(const std::string& name) override;

    // Returns the code that has been handed out for a plugin, or null.
    SharedSealedPlugin handed_out(const std::string& name) const;

private:
    using ByName = std::map<std::string, SharedSealedPlugin>;

    SharedSealedPlugin settled_code(const std::string& name) const;
    SharedSealedPlugin inherited_code(const std::string& name) const;
    SharedSealedPlugin choose_code(const tn_plugin& plugin) const;

    tn_plugin& user_;
    std::map<std::string, std::weak_ptr<const SealedPlugin>> incoming_;

    mutable Mutex mutex_;
    ByName handed_out_ TENON_GUARDED_BY(mutex_);
    ByName inherited_ TENON_GUARDED_BY(mutex_); // The earlier generation's processes got these.
    std::set<std::string> asked_for_ TENON_GUARDED_BY(mutex_); // The latest process has asked.
};

} // namespace tenon::core
