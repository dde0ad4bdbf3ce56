// The C API of manifests.
#include <deque>
#include <filesystem>

#include "base/failure.hpp"
#include "base/list.hpp"
#include "plugin/changes.hpp"
#include "plugin/elf_file.hpp"
#include "plugin/linkage.hpp"

using namespace tenon::core;

struct tn_manifest final : Counted {
    Manifest parsed;
    std::vector<std::string> notes;
    std::vector<Obstacle> hazards;
};

namespace {

// A list's items, and what they point into.
template <class Item, class Source> struct Items {
    Source source;
    std::vector<Item> items;
};

template <class Item, class Source>
const Item* const* list_of(const std::shared_ptr<Items<Item, Source>>& kept) {
    std::vector<const Item*> pointers;
    pointers.reserve(kept->items.size());
    for (const Item& each : kept->items) pointers.push_back(&each);
    return make_list(pointers, kept);
}

} // namespace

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
                    made->hazards = obstacles_to_unmapping(elf);
                    if (const auto loose_end = Linkage::of(elf).loose_end;
                        loose_end && !made->parsed.cleans_up)
                        made->hazards.push_back(*loose_end);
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

tn_status tn_manifest_records(const tn_manifest* manifest, const tn_record* const** list,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const auto kept = std::make_shared<Items<tn_record, std::vector<std::string>>>();
        kept->source = require(manifest, "the manifest").notes;
        kept->items = Manifest::split({kept->source.begin(), kept->source.end()});
        *list = list_of(kept);
    });
}

tn_status tn_manifest_hazards(const tn_manifest* manifest, const tn_hazard* const** list,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const auto kept = std::make_shared<Items<tn_hazard, std::vector<Obstacle>>>();
        kept->source = require(manifest, "the manifest").hazards;
        for (const Obstacle& each : kept->source)
            kept->items.push_back({sizeof(tn_hazard), each.text.c_str(), each.remedy});
        *list = list_of(kept);
    });
}

tn_status tn_manifest_changes_from(const tn_manifest* next, const tn_manifest* old,
                                   const tn_change* const** list, tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const auto kept = std::make_shared<Items<tn_change, std::vector<Change>>>();
        kept->source = find_changes(require(old, "the old manifest").parsed,
                                    require(next, "the new manifest").parsed);
        for (const Change& each : kept->source)
            kept->items.push_back(
                {sizeof(tn_change), each.effect, each.type.c_str(), each.text.c_str()});
        *list = list_of(kept);
    });
}
