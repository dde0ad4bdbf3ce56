#include "plugin/linker_calls.hpp"

#include <map>

#include <dlfcn.h>

#include <tenon/detail/internal.h>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/quark.hpp"
#include "plugin/needed_libraries.hpp"

namespace tenon::core {
namespace {

struct Originals {
    Mutex mutex;
    std::map<std::string, std::string, std::less<>> by_copy TENON_GUARDED_BY(mutex);
};

// Returns null unless `copy` is a private copy. The result lasts as long as that copy is mapped.
const char* original_of(const char* copy) noexcept {
    Originals& originals = immortal<Originals>();
    const Lock lock(originals.mutex);
    const auto found = originals.by_copy.find(std::string_view(copy));
    return found != originals.by_copy.end() ? found->second.c_str() : nullptr;
}

int with_original_name(int found, void* answer) noexcept {
    const char*& name = static_cast<Dl_info*>(answer)->dli_fname;
    if (const char* const original = found ? original_of(name) : nullptr) name = original;
    return found;
}

// Returns the path to open for a call of dlopen from the code at `caller`. A plugin that opens its
// own file gets itself, and not a second instance.
[[gnu::noinline]] const char* path_to_open(const char* path, const void* caller) noexcept {
    Dl_info library;
    const char* const original =
        path && dladdr(caller, &library) ? original_of(library.dli_fname) : nullptr;
    if (!original) return path;
    guard(nullptr, [&] {
        const std::string expanded = expand_origin(path, original);
        const std::optional<FileStamp> wanted =
            expanded.find('/') != std::string::npos ? stamp_of(expanded) : std::nullopt;
        if (wanted && wanted == stamp_of(original))
            path = library.dli_fname;
        else if (expanded != path)
            path = text_of(intern(expanded)).c_str();
    });
    return path;
}

} // namespace

void note_original(const std::string& copy, const std::string& original) {
    Originals& originals = immortal<Originals>();
    const Lock lock(originals.mutex);
    originals.by_copy[copy] = original;
}

void forget_original(const std::string& copy) noexcept {
    Originals& originals = immortal<Originals>();
    const Lock lock(originals.mutex);
    originals.by_copy.erase(copy);
}

} // namespace tenon::core

// dlopen searches the run path of the library that it is to return to. So this must jump to it, and
// not call it. The build compiles this file with the optimisation that does so.
void* tn_plugin_dlopen(const char* path, int flags) noexcept {
    return dlopen(tenon::core::path_to_open(path, __builtin_return_address(0)), flags);
}

int tn_plugin_dladdr(const void* address, void* answer) noexcept {
    return tenon::core::with_original_name(dladdr(address, static_cast<Dl_info*>(answer)), answer);
}

int tn_plugin_dladdr1(const void* address, void* answer, void** extra, int flags) noexcept {
    return tenon::core::with_original_name(
        dladdr1(address, static_cast<Dl_info*>(answer), extra, flags), answer);
}
