#include "plugin/manifest.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/failure.hpp"
#include "export/descriptor.hpp"
#include "export/records.hpp"

namespace tenon::core {
namespace {

TN_INLINE bool is(const tn_record& record, const char* kind) noexcept {
    return record.kind[0] == kind[0] && std::strcmp(record.kind, kind) == 0;
}

// Fails unless the manifest is for this major version of Tenon's ABI. Call this before reading any
// other record, since another major version may give the records other meanings.
void check_abi(const std::vector<tn_record>& records) {
    const auto abi =
        std::ranges::find_if(records, [](const tn_record& each) { return is(each, "ABI"); });
    if (abi == records.end())
        fail(TN_NO_MANIFEST, "it is not a Tenon plugin: none of its sources says TENON_PLUGIN");
    if (abi->name != std::to_string(TN_ABI_MAJOR))
        fail(TN_WRONG_ABI, "it was built for version {:.20} of Tenon's ABI, and this is version {}",
             abi->name, TN_ABI_MAJOR);
}

std::shared_ptr<const Definition> read_type(std::span<const tn_record> records,
                                            std::string_view origin, Manifest::Detail detail) {
    std::vector<tn_member> members;
    members.reserve(8);
    // A DESCRIPTION record describes the type itself only until the first interface, method,
    // property or signal has been read.
    bool describes_type = true;
    for (const tn_record& record : records.subspan(1)) {
        if (is(record, "TYPE") || is(record, "STATICS")) break;
        const std::uint32_t kind = member_kind_named(record.kind);
        describes_type &= kind < TN_MEMBER_INTERFACE ||
                          (kind >= TN_MEMBER_DESCRIPTION && kind <= TN_MEMBER_COMPLETE);
        if (detail == Manifest::Detail::Full || kind < TN_MEMBER_STATE ||
            kind == TN_MEMBER_INTERFACE || (kind == TN_MEMBER_DESCRIPTION && describes_type))
            members.push_back(
                {kind, record.name, record.detail, nullptr, nullptr, nullptr, 0, 0, 0});
    }
    const tn_type_desc desc{sizeof desc, records.front().name, members.data(), members.size(),
                            sizeof(tn_member)};
    return read_descriptor(desc, origin, DescriptorSource::Manifest);
}

} // namespace

// Returns the file's ELF notes of owner "Tenon" and type 1. No manifest is shorter than 40 bytes,
// and passing that minimum avoids reading shorter sections, such as the build id's.
Manifest::Notes Manifest::notes_of(const ElfFile& file) { return file.notes("Tenon", 1, 40); }

std::vector<tn_record> Manifest::split(const Notes& notes) {
    std::vector<tn_record> records;
    records.reserve(32);
    for (const std::string_view note : notes) split_records(note, records);
    return records;
}

Manifest Manifest::parse(const Notes& notes, std::string_view origin, Detail detail) {
    const std::vector<tn_record> records = split(notes);
    check_abi(records);
    Manifest manifest;
    if (detail == Detail::Full)
        for (const std::string_view note : notes) manifest.text += note;
    for (std::size_t i = 0; i < records.size(); ++i) {
        const tn_record& record = records[i];
        if (is(record, "TYPE")) {
            manifest.types.push_back(read_type(std::span(records).subspan(i), origin, detail));
        } else if (is(record, "STATICS")) {
            manifest.statics.push_back(read_type(std::span(records).subspan(i), origin, detail));
        } else if (is(record, "BOX")) {
            manifest.boxes.emplace(record.name, std::strtoull(record.detail, nullptr, 10));
        } else if (is(record, "PLUGIN")) {
            if (!manifest.name.empty()) fail(TN_BAD_FILE, "its manifest names two plugins");
            manifest.name = record.name;
            manifest.version = record.detail;
        } else if (is(record, "NEEDS")) {
            explain([&] { return fmt::format("it needs {:.200}", record.name); },
                    [&] { manifest.needs.push_back({record.name, VersionRange(record.detail)}); });
        } else if (is(record, "HELPER")) {
            explain([&] { return fmt::format("the helper {:.200}", record.name); },
                    [&] {
                        const std::string text = Prototype::of_helper(record.detail).text();
                        if (!manifest.helpers.emplace(record.name, text).second)
                            fail(TN_ALREADY_EXISTS, "it is exported twice");
                    });
        } else if (is(record, "ABI")) {
            manifest.is_for_first_abi = std::string_view(record.detail) == "0";
        } else if (is(record, "CLEANS_UP")) {
            manifest.cleans_up = true;
        } else if (is(record, "STAYS_MAPPED")) {
            manifest.stays_mapped = true;
        }
    }
    if (manifest.name.empty()) fail(TN_BAD_FILE, "its manifest gives the plugin no name");
    return manifest;
}

void Manifest::verify(const Definitions& registered,
                      const HelperSignatures& registered_helpers) const {
    std::vector<std::pair<std::string, std::string>> disputed;
    std::ranges::set_symmetric_difference(helpers, registered_helpers,
                                          std::back_inserter(disputed));
    if (!disputed.empty())
        fail(TN_BAD_FILE, "its code and its manifest disagree about the helper {}",
             disputed.front().first);

    std::unordered_map<std::string_view, const Definition*> promised;
    for (const auto& type : types)
        if (!promised.emplace(type->name, type.get()).second)
            fail(TN_ALREADY_EXISTS, "it exports {} twice", type->name);
    for (const auto& type : registered) {
        const auto entry = promised.extract(type->name);
        if (!entry || entry.mapped()->digest != type->digest)
            fail(TN_BAD_FILE, "its code and its manifest disagree about {}", type->name);
    }
    if (!promised.empty())
        fail(TN_BAD_FILE, "its manifest lists {}, but its code does not export it",
             promised.begin()->first);
}

} // namespace tenon::core
