#include "plugin/image.hpp"

#include <filesystem>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "plugin/elf_file.hpp"

namespace tenon::core {

Image Image::read(const std::string& path) {
    const File original = File::open(path);
    Image image;
    // Links stay unresolved, so that a reload follows one that has been pointed elsewhere.
    const std::filesystem::path absolute = std::filesystem::absolute(path);
    image.path = absolute;
    image.file_name = absolute.filename();
    image.stamp = original.stamp();
    if (image.stamp.size > limits::plugin_bytes)
        fail(TN_LIMIT, "it is larger than {} GiB", limits::plugin_bytes >> 30);
    image.copy = original.sealed_copy(image.stamp, image.file_name);
    const ElfFile elf(image.copy, image.stamp.size);
    image.manifest =
        Manifest::parse(elf.notes(Manifest::note_owner, Manifest::note_type), image.file_name);
    return image;
}

} // namespace tenon::core
