// Hearing of changes to files and directories.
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
        Renamed, // It has appeared, moved or gone.
        Lost     // The system has dropped notices, of any watch.
    };

    struct Notice {
        int watch;
        What what;
        std::string entry; // Of a directory. Empty if it is about the watched file itself.
    };

    Notifier();

    int descriptor() const noexcept { return file_.descriptor(); }

    // Follows symbolic links, and gives one number for one file however it is reached. None if
    // there is no such file, or it may not be read. Without `contents`, it does not ask for
    // What::Written.
    std::optional<int> watch(const std::string& path, bool contents) const;
    void forget(int watch) const noexcept;

    // Some of those that are waiting.
    std::vector<Notice> read() const;

private:
    File file_;
};

} // namespace tenon::core
