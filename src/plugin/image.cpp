#include "plugin/image.hpp"

#include <filesystem>
#include <set>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "library/elf_file.hpp"
#include "plugin/linked.hpp"

namespace tenon::core {
namespace {

// Claims the right to map the file `stamp` directly, without a copy, and returns a token that holds
// the claim. Returns null if the file is claimed already: the dynamic linker maps a file only once,
// so a second load of it needs a copy.
std::shared_ptr<void> claim_file(const FileStamp& stamp) {
    struct Claims {
        Mutex mutex;
        std::set<std::pair<std::uint64_t, std::uint64_t>> files TENON_GUARDED_BY(mutex);
    };
    Claims& claims = immortal<Claims>();
    const std::pair file(stamp.device, stamp.inode);
    if (const Lock lock(claims.mutex); !claims.files.insert(file).second) return {};
    return {&claims, [file](Claims* all) {
                const Lock lock(all->mutex);
                all->files.erase(file);
            }};
}

Image unread_image(const FileStamp& stamp, const std::string& path) {
    Image image;
    image.origin.stamp = stamp;
    // Symbolic links stay unresolved, so that a reload follows a link that has since been changed.
    const std::filesystem::path absolute = std::filesystem::absolute(path);
    image.origin.path = absolute;
    image.label = absolute.filename();
    return image;
}

void check_and_describe(Image& image, const ElfFile& elf) {
    elf.check_linkable();
    image.manifest = Manifest::parse(Manifest::notes_of(elf), image.label);
    image.origin.version = image.manifest.version;
    image.linkage = Linkage::of(elf);
}

} // namespace

Image Image::read(const std::string& path, Mapping mapping) {
    const auto [file, stamp] = File::open(path);
    return read(file, stamp, path, mapping);
}

Image Image::read(const File& file, const FileStamp& stamp, const std::string& path,
                  Mapping mapping) {
    Image image = unread_image(stamp, path);
    image.mapping = mapping;
    if (mapping == Mapping::InPlace) image.sole_right = claim_file(stamp);
    if (!image.sole_right) {
        if (stamp.size > limits::plugin_bytes)
            fail(TN_LIMIT, "it is larger than {} GiB; load it in place",
                 limits::plugin_bytes >> 30);
        image.bytes = file.read(stamp);
    }
    check_and_describe(image, image.sole_right ? ElfFile(file) : ElfFile(image.bytes));
    return image;
}

Image Image::of_bytes(std::string bytes, const FileStamp& stamp, const std::string& path) {
    Image image = unread_image(stamp, path);
    image.bytes = std::move(bytes);
    check_and_describe(image, ElfFile(image.bytes));
    return image;
}

std::string Image::read_in_place() const {
    if (stamp_of(origin.path) != origin.stamp)
        fail(TN_MISMATCH,
             "the host has loaded it in place, and the file has since changed or gone; "
             "reload it first, or do not load it in place");
    return File::open(origin.path).first.read(origin.stamp);
}

Image Image::read(const Origin& origin) {
    if (!origin.linked) return read(origin.path, Mapping::Copy);
    Image image;
    image.origin = origin;
    image.label = "the program";
    image.manifest = Manifest::parse(manifest_notes_of(*origin.linked), image.label);
    image.origin.version = image.manifest.version;
    return image;
}

} // namespace tenon::core
