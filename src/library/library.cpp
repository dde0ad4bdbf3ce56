// The C API for opening ordinary shared libraries, which are not plugins, and finding their
// symbols.
#include <tenon/library.h>

#include "base/descriptor.hpp"
#include "base/platform/linker.hpp"
#include "library/elf_file.hpp"

using namespace tenon::core;

struct tn_library final : Counted {
    tn_library(const char* given, linker::Scope scope) : path(given) {
        if (path.find('/') != std::string::npos) ElfFile::check(path);
        handle = linker::open(path, scope);
    }

    const std::string path;
    linker::Library handle;
};

tn_status tn_library_load(const char* path, uint32_t flags, tn_library** library,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(library, "the library");
        require_name(path, "the path");
        explain([&] { return fmt::format("cannot load {}", path); },
                [&] {
                    *library = SharedPtr<tn_library>::make(path, flags & TN_LIBRARY_GLOBAL
                                                                     ? linker::Scope::Global
                                                                     : linker::Scope::Local)
                                   .detach();
                });
    });
}

tn_library* tn_library_retain(tn_library* library) noexcept {
    if (library) library->retain();
    return library;
}

void tn_library_release(tn_library* library) noexcept {
    if (library) library->release();
}

const char* tn_library_path(const tn_library* library) noexcept {
    return library ? library->path.c_str() : "";
}

bool tn_library_has_symbol(const tn_library* library, const char* name) noexcept {
    return library && name && linker::symbol(library->handle, name);
}

tn_status tn_library_symbol(tn_library* library, const char* name, tn_symbol* symbol,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(symbol, "the symbol");
        require_name(name, "the symbol's name");
        if (!library) fail(TN_NOT_FOUND, "there is no symbol {}: no library is loaded", name);
        void* const address = linker::symbol(library->handle, name);
        if (!address) fail(TN_NOT_FOUND, "{} has no symbol {}", library->path, name);
        *symbol = {address, tn_library_retain(library)};
    });
}
