// The file that the dynamic linker maps for one generation. It is a copy, so that a build cannot
// change running code, and so that two generations of one file can be mapped at once. The copy is
// edited so that the plugin still finds its libraries, and itself, where the original is.
#pragma once

#include <memory>

#include "base/mutex.hpp"
#include "base/platform/file.hpp"
#include "library/elf_edit.hpp"
#include "plugin/linkage.hpp"

namespace tenon::core {

// The dynamic linker knows a library by its path and by its file. So each mapping needs a path, and
// a file, that no other has. A LinkerName holds the lowest number that is free among those of one
// key.
class LinkerName {
public:
    explicit LinkerName(std::string key);
    LinkerName(const LinkerName&) = delete;
    LinkerName& operator=(const LinkerName&) = delete;
    ~LinkerName();

    std::size_t number() const noexcept { return number_; }

    // Returns a different spelling of the path `directory` + `name` for each number.
    std::string spell(std::string_view directory, std::string_view name) const;

    // Keeps the number from ever being used again.
    void abandon() noexcept { is_abandoned_ = true; }

private:
    const std::string key_;
    std::size_t number_ = 0;
    bool is_abandoned_ = false;
};

// Keep this for as long as the library is mapped.
class PrivateCopy {
public:
    // `bytes` are those of the plugin at the absolute path `original`. `to_weaken` has the indices
    // of the unique symbols that are to become weak.
    PrivateCopy(const std::string& original, std::string bytes, const Linkage& linkage,
                const std::vector<std::size_t>& to_weaken);

    // Stands for the original itself, for a plugin that is loaded in place.
    explicit PrivateCopy(const std::string& original);

    PrivateCopy(const PrivateCopy&) = delete;
    PrivateCopy& operator=(const PrivateCopy&) = delete;
    ~PrivateCopy();

    const std::string& path() const noexcept { return path_; }
    void abandon_path() noexcept {
        if (name_) name_->abandon();
    }

    // Returns the bytes that the copy was made from, or nothing after close_file().
    std::optional<std::string> original_bytes() const;

    // Gives up the descriptor, once the generation has ended. The copy may then be deleted.
    void close_file() noexcept;

private:
    std::optional<LinkerName> name_;
    std::string path_;
    ElfEdit::Undo undo_;

    mutable Mutex mutex_;
    File file_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
