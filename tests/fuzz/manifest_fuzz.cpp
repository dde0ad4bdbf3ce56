// An input that starts as an ELF file is read as one. Any other is the contents of a note, so that
// the fuzzer reaches the records without having to keep a file whole.
#include <sys/mman.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "library/elf_file.hpp"
#include "plugin/linkage.hpp"
#include "reload/changes.hpp"

namespace {

using namespace tenon::core;

Manifest read_as_file(std::string_view bytes) {
    const File file = File::checked(memfd_create("input", 0), "cannot make a file");
    if (write(file.descriptor(), bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
    const ElfFile elf(file);
    elf.check_linkable();
    Linkage::of(elf).hazards(false, false);
    return Manifest::parse(Manifest::notes_of(elf), "input");
}

} // namespace

// NOLINTNEXTLINE(*-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const Manifest manifest =
        bytes.starts_with(ELFMAG) ? read_as_file(bytes) : Manifest::parse({bytes}, "input");
    for (const Need& each : manifest.needs) each.versions.contains(manifest.version);
    Manifest without_first = manifest;
    if (!manifest.types.empty()) without_first.types.erase(without_first.types.begin());
    find_changes(manifest, without_first);
    for (const Change& each : find_changes(manifest, manifest))
        if (each.effect == TN_EFFECT_BREAKS && each.text.find("save hook") == std::string::npos)
            std::abort();
    return 0;
} catch (const Failure&) {
    return 0;
}
