#include "base/platform/linker.hpp"

#include <cerrno>
#include <climits>
#include <deque>
#include <span>

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

#include "base/failure.hpp"
#include "base/hash_index.hpp"
#include "base/mutex.hpp"

// The static linker defines this symbol as libtenon's own ELF header.
extern "C" TN_HIDDEN const ElfW(Ehdr) __ehdr_start; // NOLINT(*-reserved-identifier, *-naming)

namespace tenon::core::linker {
namespace {

// Compares without strcmp, which ThreadSanitizer would intercept and report: it cannot see the
// dynamic linker's lock, which guards the library's name.
__attribute__((no_sanitize("thread"))) int has_path(dl_phdr_info* library, std::size_t,
                                                    void* path) {
    const char* name = library->dlpi_name;
    const char* wanted = static_cast<const char*>(path);
    for (; *name == *wanted; ++name, ++wanted)
        if (*name == '\0') return 1;
    return 0;
}

} // namespace

Library open(const std::string& path, Scope scope) {
    void* library = nullptr;
    // Call through a volatile pointer. glibc declares dlopen noexcept, so a compiler that saw a
    // direct call would remove the catch block.
    void* (*const volatile may_throw)(const char*, int) = dlopen;
    errno = 0;
    try {
        library =
            may_throw(path.c_str(), RTLD_NOW | (scope == Scope::Local ? RTLD_LOCAL : RTLD_GLOBAL));
    } catch (...) {
        // Unwinding leaves the linker's lock held, and the next dlopen of another thread would
        // hang.
        fatal("a library's static initialiser threw an exception, which cannot be survived");
    }
    if (library) return Library(library);
    const bool lacked_memory = errno == ENOMEM; // dlerror() may then wrongly blame the file.
    std::string_view reason = dlerror(); // NOLINT(concurrency-mt-unsafe): per thread in glibc.
    if (lacked_memory) throw std::bad_alloc();
    if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
    fail(TN_LINK_FAILED, "{}", reason);
}

void Close::operator()(void* library) const noexcept { dlclose(library); }

Library find_mapped(const std::string& soname) noexcept {
    return Library(dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD));
}

std::string_view path_of(const Library& library) noexcept {
    const link_map* map = nullptr;
    return dlinfo(library.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

std::string file_name_at(std::uintptr_t address) {
    Dl_info library;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr(reinterpret_cast<const void*>(address), &library) == 0) return "an unknown binary";
    const std::string_view path = library.dli_fname;
    return std::string(path.substr(path.rfind('/') + 1));
}

void* symbol(const Library& library, const char* name) noexcept {
    return dlsym(library.get(), name);
}

bool has_global_symbol(const char* name) noexcept { return dlsym(RTLD_DEFAULT, name) != nullptr; }

std::set<std::string> mapped_files() {
    std::set<std::string> files = {"/proc/self/exe"};
    // Like has_path(), this reads the names without a function that ThreadSanitizer intercepts.
    const auto add = [](dl_phdr_info* each, std::size_t,
                        void* all) __attribute__((no_sanitize("thread"))) {
        char path[PATH_MAX];
        std::size_t size = 0;
        for (const volatile char* at = each->dlpi_name; *at && size < sizeof path; ++at)
            path[size++] = *at;
        return static_cast<int>(
            guard(nullptr, [&] { static_cast<std::set<std::string>*>(all)->emplace(path, size); }));
    };
    if (dl_iterate_phdr(add, &files) != 0) throw std::bad_alloc();
    return files;
}

// The C library has no run path, so its search path is LD_LIBRARY_PATH and then the defaults.
std::vector<std::string> system_directories() {
    const Library libc = find_mapped(LIBC_SO);
    Dl_serinfo size{};
    if (!libc || dlinfo(libc.get(), RTLD_DI_SERINFOSIZE, &size) != 0) return {};
    std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
    dlinfo(libc.get(), RTLD_DI_SERINFO, room.data());
    std::vector<std::string> directories;
    for (const Dl_serpath& each : std::span(+room.data()->dls_serpath, size.dls_cnt))
        directories.emplace_back(each.dls_name);
    return directories;
}

bool is_mapped(const std::string& path) noexcept {
    const auto listed = [&] { return dl_iterate_phdr(has_path, const_cast<char*>(path.c_str())); };
    if (listed() == 0) return false;
    find_mapped(path).reset();
    return listed() != 0;
}

void keep_mapped(const void* address) {
    struct Page {
        std::size_t hash;
    };
    struct Pages {
        Mutex mutex;
        std::deque<Page> all TENON_GUARDED_BY(mutex);
        HashIndex<const Page> kept; // Inserting needs the mutex, and finding does not.
    };
    static constinit thread_local std::size_t last_kept = 0;
    const std::size_t page = reinterpret_cast<std::uintptr_t>(address) / 4096;
    if (page == last_kept || !address) return;
    Pages& pages = immortal<Pages>();
    if (pages.kept.find(page, [](const Page&) { return true; })) {
        last_kept = page;
        return;
    }

    Dl_info ignored;
    link_map* library = nullptr;
    const bool found =
        dladdr1(address, &ignored, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0;
    // An address that lies in no library is in generated code. Do not record its page as kept,
    // because a library may be mapped there later.
    if (!found) return;
    const bool is_program = library->l_name[0] == '\0';
    if (!is_program) dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    const Lock lock(pages.mutex);
    pages.kept.insert(pages.all.emplace_back(Page{page}));
}

std::uint16_t machine() noexcept { return __ehdr_start.e_machine; }

} // namespace tenon::core::linker
