// Wraps inotify, which reports changes to files and directories.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/platform/file.hpp"

namespace tenon::core {

class Notifier {
public:
    enum class What : std::uint8_t {
        Written,
        Attributes,
        Renamed, // The file has been created, moved or deleted.
        Lost     // The system has dropped notices, which may concern any watch.
    };

    struct Notice {
        int watch;
        What what;
        // The name of the file that has changed within a watched directory. It is empty if the
        // change is to the watched file or directory itself.
        std::string entry;
    };

    Notifier();

    int descriptor() const noexcept { return file_.descriptor(); }

    // Starts to watch a file, following symbolic links, and returns the watch's id, which is the
    // same for all paths to that file. Returns nothing if the file is missing or may not be read.
    // Asks for What::Written only if `contents` is true.
    std::optional<int> watch(const std::string& path, bool contents) const;
    void forget(int watch) const noexcept;

    // Returns as many waiting notices as one read yields, without blocking.
    std::vector<Notice> read() const;

private:
    File file_;
};

} // namespace tenon::core
