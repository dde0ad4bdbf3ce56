// An image is a plugin's file, checked and ready to be opened. Making one runs none of its code.
#pragma once

#include "base/bridge.hpp"
#include "base/platform/file.hpp"
#include "lifetime/module.hpp"
#include "plugin/linkage.hpp"
#include "plugin/manifest.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Where a plugin's code comes from: a file, or else the program itself.
struct Origin {
    std::string version;
    std::string path; // It is absolute.
    FileStamp stamp;  // It identifies the file's contents. A catalogue entry leaves it blank.
    const Module* linked = nullptr; // It is set for a plugin that is linked into the program.
    bool is_with_host = false;      // A child process gets the code from its host, not from `path`.
};

// What a plugin needs in order to run in a child process.
struct Isolation {
    bridge::Launcher launch;
};

// Gives the processes of one generation of an isolated plugin the other plugins that they use.
class PluginSupplier {
public:
    PluginSupplier() = default;
    PluginSupplier(const PluginSupplier&) = delete;
    PluginSupplier& operator=(const PluginSupplier&) = delete;
    virtual ~PluginSupplier() = default;

    // Returns the list of plugins from which a new process makes its catalogue.
    virtual std::vector<OwnedValue> list_for_new_process() = 0;

    // Returns the origin and the bytes of a plugin for the process, and keeps them for any process
    // that replaces it. Catalogue::read_from_host() reads the result.
    virtual OwnedValue hand_out(const std::string& name) = 0;
};

struct Image {
    enum class Mapping : std::uint8_t { Copy, InPlace };

    static Image read(const std::string& path, Mapping mapping);
    static Image read(const Origin& origin);
    // Reads `file`, which has the contents that `path` has or once had.
    static Image read(const File& file, const FileStamp& stamp, const std::string& path,
                      Mapping mapping);
    // Checks `bytes`, which are the contents that `path` has or once had.
    static Image of_bytes(std::string bytes, const FileStamp& stamp, const std::string& path);

    // Reads the file of an image that is mapped in place. Fails if the file has changed.
    std::string read_in_place() const;

    Origin origin;
    std::string label; // It names the file in error messages.
    Mapping mapping = Mapping::Copy;

    bool must_stay_mapped = false;              // The host has asked for that.
    std::shared_ptr<const Isolation> isolation; // If set, the code runs in a child process.
    std::shared_ptr<PluginSupplier> supplier;   // It is set whenever `isolation` is.

    // This is set in the host if the image is for a reload of an isolated plugin. The child process
    // must then load it within this time.
    std::optional<Clock::duration> reload_timeout;

    // This is true in the new process of that reload. Loading then does not run the init hook,
    // which has to wait until the old process has shut down.
    bool puts_off_init_hook = false;

    // This is true for the new code of any reload, whose static initialisers may not empty a file.
    bool replaces_code = false;

    // If `sole_right` is null, `bytes` has the file's contents until a copy has been made of them.
    // Otherwise the original is to be mapped, and no other image may map it in place until
    // `sole_right` is released, because the dynamic linker maps a file only once.
    std::string bytes;
    std::shared_ptr<void> sole_right;

    Linkage linkage;
    Manifest manifest;
};

} // namespace tenon::core
