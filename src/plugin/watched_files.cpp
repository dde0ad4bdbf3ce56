#include "plugin/watched_files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "plugin/file_protection.hpp"

namespace tenon::core {
namespace {

const char* path_for_mode(const char* path, const char* mode) noexcept {
    const int flags = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT : 0;
    return FileProtection::path_to_open(path, std::strchr(mode, 'x') ? flags | O_EXCL : flags);
}

template <auto& Real> std::FILE* watched_fopen(const char* path, const char* mode) {
    return Real(path_for_mode(path, mode), mode);
}

template <auto& Real>
std::FILE* watched_freopen(const char* path, const char* mode, std::FILE* stream) {
    return Real(path_for_mode(path, mode), mode, stream);
}

// open() and openat() ignore `mode` unless the caller had to give it.
template <auto& Real> int watched_open(const char* path, int flags, mode_t mode) {
    return Real(FileProtection::path_to_open(path, flags), flags, mode);
}

// _FORTIFY_SOURCE makes a call of open() without a mode a call of this.
int watched_open_2(const char* path, int flags) {
    return open(FileProtection::path_to_open(path, flags), flags, 0);
}

template <auto& Real> int watched_openat(int directory, const char* path, int flags, mode_t mode) {
    return Real(directory, FileProtection::path_to_open(path, flags, directory), flags, mode);
}

template <auto& Real> int watched_creat(const char* path, mode_t mode) {
    return Real(FileProtection::path_to_open(path, O_CREAT | O_TRUNC), mode);
}

int watched_close(int descriptor) {
    return FileProtection::may_close(descriptor) ? close(descriptor) : 0;
}

// A stream cannot be freed without its descriptor, so a spared stream is only flushed.
int watched_fclose(std::FILE* stream) {
    return FileProtection::may_close(stream->_fileno) ? std::fclose(stream) : std::fflush(stream);
}

template <auto& Real, class... More> int watched_mkstemp(char* pattern, More... more) {
    FileProtection::note_new_file();
    return Real(pattern, more...);
}

char* watched_mkdtemp(char* pattern) noexcept {
    FileProtection::note_new_file();
    return mkdtemp(pattern);
}

int watched_mkdir(const char* path, mode_t mode) noexcept {
    const int result = mkdir(path, mode);
    if (result == 0) FileProtection::note_new_file();
    return result;
}

// If removing a directory failed, an exception could leave a destructor and end the process.
int remove_if_allowed(const char* path, int directory, auto real) noexcept {
    if (!FileProtection::may_cut(path, directory, FileProtection::whole_file)) return 0;
    return real() == 0 || FileProtection::has_kept_directory(errno) ? 0 : -1;
}

template <auto& Real> int watched_remove(const char* path) noexcept {
    return remove_if_allowed(path, AT_FDCWD, [&] { return Real(path); });
}

int watched_unlinkat(int directory, const char* path, int flags) noexcept {
    return remove_if_allowed(path, directory, [&] { return unlinkat(directory, path, flags); });
}

// The remove_all() of libstdc++ visits a directory again and again until it is empty.
template <class... More>
std::uintmax_t watched_remove_all(const std::filesystem::path& path, More&... error) {
    if (FileProtection::may_remove_tree(path)) return remove_all(path, error...);
    (error.clear(), ...);
    return 0;
}

int watched_truncate(const char* path, off_t size) noexcept {
    return FileProtection::may_cut(path, AT_FDCWD, size) ? truncate(path, size) : 0;
}

int watched_ftruncate(int descriptor, off_t size) noexcept {
    FileProtection::prepare_to_cut(descriptor, size);
    return ftruncate(descriptor, size);
}

int watched_rename(const char* from, const char* to) noexcept {
    return FileProtection::may_replace(from, to) ? std::rename(from, to) : 0;
}

} // namespace

// The file streams of both C++ libraries open their files with fopen().
std::span<const Redirect> opening_redirects() noexcept {
    static const Redirect all[] = {
        {"fopen", watched_fopen<fopen>},       {"fopen64", watched_fopen<fopen64>},
        {"freopen", watched_freopen<freopen>}, {"freopen64", watched_freopen<freopen64>},
        {"open", watched_open<open>},          {"open64", watched_open<open64>},
        {"__open_2", watched_open_2},          {"__open64_2", watched_open_2},
        {"openat", watched_openat<openat>},    {"openat64", watched_openat<openat64>},
        {"creat", watched_creat<creat>},       {"creat64", watched_creat<creat64>}};
    return all;
}

std::span<const Redirect> closing_redirects() noexcept {
    static const Redirect all[] = {{"close", watched_close}, {"fclose", watched_fclose}};
    return all;
}

std::span<const Redirect> removing_redirects() noexcept {
    static const Redirect all[] = {{"remove", watched_remove<remove>},
                                   {"unlink", watched_remove<unlink>},
                                   {"unlinkat", watched_unlinkat},
                                   {"rmdir", watched_remove<rmdir>},
                                   {"mkstemp", watched_mkstemp<mkstemp>},
                                   {"mkstemp64", watched_mkstemp<mkstemp>},
                                   {"mkostemp", watched_mkstemp<mkostemp, int>},
                                   {"mkostemp64", watched_mkstemp<mkostemp, int>},
                                   {"mkstemps", watched_mkstemp<mkstemps, int>},
                                   {"mkstemps64", watched_mkstemp<mkstemps, int>},
                                   {"mkostemps", watched_mkstemp<mkostemps, int, int>},
                                   {"mkostemps64", watched_mkstemp<mkostemps, int, int>},
                                   {"mkdtemp", watched_mkdtemp},
                                   {"mkdir", watched_mkdir},
                                   {"rename", watched_rename},
                                   {"truncate", watched_truncate},
                                   {"truncate64", watched_truncate},
                                   {"ftruncate", watched_ftruncate},
                                   {"ftruncate64", watched_ftruncate}};
    return all;
}

std::span<const Redirect> tree_redirects() noexcept {
    static const Redirect all[] = {
        {"_ZNSt10filesystem10remove_allERKNS_7__cxx114pathE", watched_remove_all<>},
        {"_ZNSt10filesystem10remove_allERKNS_7__cxx114pathERSt10error_code",
         watched_remove_all<std::error_code>}};
    return all;
}

} // namespace tenon::core
