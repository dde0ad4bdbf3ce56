#include "plugin/inspect.hpp"

#include <filesystem>

#include "library/elf_file.hpp"

using namespace tenon::core;

tn_status tn_manifest_read(const char* path, tn_manifest** manifest, tn_error** error) noexcept {
    return guard(error, [&] {
        require(manifest, "the manifest");
        require(path, "the path");
        auto made = SharedPtr<tn_manifest>::make();
        explain([&] { return fmt::format("cannot read {}", *path ? path : "\"\""); },
                [&] {
                    const File file = File::open(path).first;
                    const ElfFile elf(file);
                    elf.check_linkable();
                    const Manifest::Notes notes = Manifest::notes_of(elf);
                    made->parsed =
                        Manifest::parse(notes, std::filesystem::path(path).filename().native());
                    made->notes.assign(notes.begin(), notes.end());
                    const Linkage linkage = Linkage::of(elf);
                    made->hazards =
                        linkage.hazards(made->parsed.cleans_up, made->parsed.stays_mapped);
                    made->obstacle_to_loading_again = linkage.obstacle_to_loading_again();
                    made->sanitiser = linkage.sanitiser;
                });
        *manifest = made.detach();
    });
}

tn_manifest* tn_manifest_retain(tn_manifest* manifest) noexcept {
    if (manifest) manifest->retain();
    return manifest;
}

void tn_manifest_release(tn_manifest* manifest) noexcept {
    if (manifest) manifest->release();
}

const char* tn_manifest_name(const tn_manifest* manifest) noexcept {
    return manifest ? manifest->parsed.name.c_str() : "";
}

const char* tn_manifest_version(const tn_manifest* manifest) noexcept {
    return manifest ? manifest->parsed.version.c_str() : "";
}

const char* tn_manifest_sanitiser(const tn_manifest* manifest) noexcept {
    return manifest ? manifest->sanitiser.c_str() : "";
}

tn_status tn_manifest_records(const tn_manifest* manifest, const tn_record* const** list,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        *list = make_described_list<tn_record>(
            require(manifest, "the manifest").notes, [](const std::vector<std::string>& notes) {
                return Manifest::split({notes.begin(), notes.end()});
            });
    });
}

tn_status tn_manifest_hazards(const tn_manifest* manifest, const tn_hazard* const** list,
                              tn_error** error) noexcept {
    const auto describe = [](const std::vector<Obstacle>& hazards) {
        std::vector<tn_hazard> items;
        items.reserve(hazards.size());
        for (const Obstacle& each : hazards)
            items.push_back({sizeof(tn_hazard), each.text.c_str(), each.remedy});
        return items;
    };
    return guard(error, [&] {
        require(list, "the list");
        *list = make_described_list<tn_hazard>(require(manifest, "the manifest").hazards, describe);
    });
}
