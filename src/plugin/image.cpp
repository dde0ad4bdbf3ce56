#include "plugin/image.hpp"

#include <filesystem>
#include <mutex>
#include <set>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "object/code/module.hpp"
#include "plugin/elf_file.hpp"

namespace tenon::core {
namespace {

// The linker maps a file once, so a second generation of it must be a copy. Null then.
std::shared_ptr<void> claim_file(const FileStamp& stamp) {
    struct Claims {
        std::mutex mutex;
        std::set<std::pair<std::uint64_t, std::uint64_t>> files;
    };
    Claims& claims = immortal<Claims>();
    const std::pair file(stamp.device, stamp.inode);
    if (const std::lock_guard lock(claims.mutex); !claims.files.insert(file).second) return {};
    return {&claims, [file](Claims* all) {
                const std::lock_guard lock(all->mutex);
                all->files.erase(file);
            }};
}

} // namespace

Image Image::read(const std::string& path, Mapping mapping) {
    Image image;
    std::tie(image.file, image.origin.stamp) = File::open(path);
    // Links stay unresolved, so that a reload follows one that has been pointed elsewhere.
    const std::filesystem::path absolute = std::filesystem::absolute(path);
    image.origin.path = absolute;
    image.label = absolute.filename();
    image.mapping = mapping;
    const FileStamp& stamp = image.origin.stamp;
    if (mapping == Mapping::InPlace) image.claim = claim_file(stamp);
    if (!image.claim) {
        if (stamp.size > limits::plugin_bytes)
            fail(TN_LIMIT, "it is larger than {} GiB; load it in place",
                 limits::plugin_bytes >> 30);
        image.file = image.file.sealed_copy(stamp, image.label);
    }
    const ElfFile elf(image.file);
    elf.check_linkable();
    image.manifest = Manifest::parse(Manifest::notes_of(elf), image.label);
    image.origin.version = image.manifest.version;
    image.linkage = Linkage::of(elf);
    return image;
}

Image Image::read(const Origin& origin) {
    if (!origin.linked) return read(origin.path, Mapping::Copy);
    Image image;
    image.origin = origin;
    image.label = "the program";
    image.manifest = Manifest::parse(origin.linked->records(), image.label);
    image.origin.version = image.manifest.version;
    return image;
}

} // namespace tenon::core
