#include "plugin/private_copy.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/platform/copy_store.hpp"
#include "library/elf_edit.hpp"
#include "plugin/linker_calls.hpp"
#include "plugin/needed_libraries.hpp"

namespace tenon::core {
namespace {

struct NamesInUse {
    Mutex mutex;
    std::map<std::string, std::vector<bool>> by_key TENON_GUARDED_BY(mutex);
};

ElfEdit::Undo edit_for_copy(std::string& bytes, const std::string& original, const Linkage& linkage,
                            const std::vector<std::size_t>& to_weaken) {
    ElfEdit edit(bytes);
    for (const std::size_t each : to_weaken) edit.weaken(each);
    for (const auto& [name, index] : linkage.linker_calls)
        edit.rename_import(index, "tn_plugin_" + name);
    if (linkage.start_up_import != 0) {
        edit.rename_import(linkage.start_up_import, "tn_plugin_init");
        edit.hide_initialisers();
    }
    edit.change_paths([&](std::string_view text) {
        std::string expanded = expand_origin(text, original);
        if (std::ranges::count(expanded, ':') != std::ranges::count(text, ':'))
            fail(TN_LINK_FAILED,
                 "its run path has $ORIGIN, and the name of its directory has a colon; "
                 "rename the directory, or load it in place");
        return expanded;
    });
    return std::move(edit).finish();
}

} // namespace

LinkerName::LinkerName(std::string key) : key_(std::move(key)) {
    NamesInUse& names = immortal<NamesInUse>();
    const Lock lock(names.mutex);
    std::vector<bool>& taken = names.by_key[key_];
    number_ =
        static_cast<std::size_t>(std::ranges::find(std::as_const(taken), false) - taken.cbegin());
    if (number_ == taken.size()) taken.push_back(true);
    taken[number_] = true;
}

LinkerName::~LinkerName() {
    if (is_abandoned_) return;
    NamesInUse& names = immortal<NamesInUse>();
    const Lock lock(names.mutex);
    const auto entry = names.by_key.find(key_);
    std::vector<bool>& taken = entry->second;
    taken[number_] = false;
    while (!taken.empty() && !taken.back()) taken.pop_back();
    if (taken.empty()) names.by_key.erase(entry);
}

// Each binary digit of the number plus one becomes "./" or "/", neither of which changes where a
// path leads.
std::string LinkerName::spell(std::string_view directory, std::string_view name) const {
    std::string path(directory);
    for (std::size_t digits = number_ + 1; digits > 0; digits /= 2) path += digits % 2 ? "./" : "/";
    return path += name;
}

PrivateCopy::PrivateCopy(const std::string& original) {
    const std::size_t name = original.rfind('/') + 1;
    path_ = name_.emplace(original).spell(original.substr(0, name), original.substr(name));
}

PrivateCopy::PrivateCopy(const std::string& original, std::string bytes, const Linkage& linkage,
                         const std::vector<std::size_t>& to_weaken)
    : undo_(edit_for_copy(bytes, original, linkage, to_weaken)) {
    const std::string directory = original.substr(0, original.rfind('/') + 1);
    const std::string name = original.substr(directory.size());
    const std::string hash = fmt::format("{:016x}", std::hash<std::string>()(bytes));
    if (auto stored = copy_store::provide(fmt::format("{}-{}", hash, name_.emplace(hash).number()),
                                          name, bytes)) {
        file_ = std::move(stored->file);
        path_ = std::move(stored->path);
        // Tools look for a separate debug file beside the library, and in .debug there.
        const std::string& debug_file = linkage.debug_file;
        if (!debug_file.empty() && debug_file.find('/') == std::string::npos)
            copy_store::add_companion(
                path_, debug_file,
                directory + (stamp_of(directory + debug_file) ? "" : ".debug/") + debug_file);
    } else {
        file_ = File::sealed(bytes, name);
        path_ = name_.emplace("").spell(File::descriptors_directory(),
                                        std::to_string(file_.descriptor()));
    }
    if (!linkage.linker_calls.empty()) note_original(path_, original);
}

PrivateCopy::~PrivateCopy() { forget_original(path_); }

std::optional<std::string> PrivateCopy::original_bytes() const {
    const Lock lock(mutex_);
    if (file_.descriptor() < 0) return std::nullopt;
    std::string bytes = file_.read(file_.stamp());
    undo_.apply(bytes);
    return bytes;
}

void PrivateCopy::close_file() noexcept {
    const Lock lock(mutex_);
    file_ = File();
}

} // namespace tenon::core
