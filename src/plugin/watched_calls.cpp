#include "plugin/watched_calls.hpp"

#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>

#include <fcntl.h>

#include "function/detached_threads.hpp"
#include "plugin/file_protection.hpp"

namespace tenon::core {
namespace {

// Pairs each import with its version below. On 64-bit Linux, a function whose name ends in 64 is
// the same as the one without.
constexpr std::pair<std::string_view, std::string_view> watched_imports[] = {
    {"fopen", "fopen"},
    {"fopen64", "fopen"},
    {"open", "open"},
    {"open64", "open"},
    {"creat", "creat"},
    {"creat64", "creat"},
    {"freopen", "freopen"},
    {"freopen64", "freopen"},
    {"pthread_create", "pthread_create"},
    {"pthread_detach", "pthread_detach"},
#if defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
#define TENON_CHARS "PKcSt13_Ios_Openmode"
#define TENON_STRING "RKNSt7__cxx1112basic_stringIcS1_SaIcEEESt13_Ios_Openmode"
    {"_ZNSt13basic_filebufIcSt11char_traitsIcEE4openE" TENON_CHARS, "filebuf_open"},
    {"_ZNSt13basic_filebufIcSt11char_traitsIcEE4openE" TENON_STRING, "filebuf_open_string"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC1E" TENON_CHARS, "ofstream_new"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC1E" TENON_STRING, "ofstream_new_string"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEE4openE" TENON_CHARS, "ofstream_open"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEE4openE" TENON_STRING, "ofstream_open_string"},
    {"_ZNSt13basic_fstreamIcSt11char_traitsIcEEC1E" TENON_CHARS, "fstream_new"},
    {"_ZNSt13basic_fstreamIcSt11char_traitsIcEEC1E" TENON_STRING, "fstream_new_string"},
    {"_ZNSt13basic_fstreamIcSt11char_traitsIcEE4openE" TENON_CHARS, "fstream_open"},
    {"_ZNSt13basic_fstreamIcSt11char_traitsIcEE4openE" TENON_STRING, "fstream_open_string"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC2E" TENON_CHARS, "ofstream_base"},
    {"_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC2E" TENON_STRING, "ofstream_base_string"},
    {"_ZNSt6thread6detachEv", "thread_detach"},
#endif
};

// A thread that starts detached could end before it has been noted, so it first waits for the
// mutex.
struct HeldThread {
    static void* run(void* context) {
        std::unique_ptr<HeldThread> self(static_cast<HeldThread*>(context));
        self->mutex.lock();
        self->mutex.unlock();
        const auto [body, argument] = std::pair(self->body, self->argument);
        self.reset();
        return body(argument);
    }

    void* (*body)(void*);
    void* argument;
    std::mutex mutex{};
};

using OpenMode = std::ios::openmode;

const char* path_for_mode(const char* path, const char* mode) noexcept {
    return FileProtection::path_to_open(path, mode[0] == 'w' && !std::strchr(mode, 'x'));
}

const char* path_for_stream(const char* path, OpenMode mode) noexcept {
    const bool only_writes =
        (mode & (std::ios::in | std::ios::out | std::ios::app)) == std::ios::out;
    return FileProtection::path_to_open(path, only_writes || (mode & std::ios::trunc) != 0);
}

} // namespace

std::string watched_version_of(std::string_view import) {
    for (const auto& [name, version] : watched_imports)
        if (name == import) return "tn_watched_" + std::string(version);
    return {};
}

// No header declares these, since only a copy that this library has edited can call them. A member
// function gets its object as the first argument.
extern "C" {

TN_API std::FILE* tn_watched_fopen(const char* path, const char* mode) {
    return std::fopen(path_for_mode(path, mode), mode);
}

TN_API std::FILE* tn_watched_freopen(const char* path, const char* mode, std::FILE* stream) {
    return std::freopen(path_for_mode(path, mode), mode, stream);
}

// open() ignores `mode` unless the caller had to give it.
TN_API int tn_watched_open(const char* path, int flags, mode_t mode) {
    const bool empties = (flags & (O_TRUNC | O_EXCL)) == O_TRUNC;
    return open(FileProtection::path_to_open(path, empties), flags, mode);
}

TN_API int tn_watched_creat(const char* path, mode_t mode) {
    return creat(FileProtection::path_to_open(path, true), mode);
}

TN_API std::filebuf* tn_watched_filebuf_open(std::filebuf* self, const char* path, OpenMode mode) {
    return self->open(path_for_stream(path, mode), mode);
}
TN_API std::filebuf* tn_watched_filebuf_open_string(std::filebuf* self, const std::string* path,
                                                    OpenMode mode) {
    return tn_watched_filebuf_open(self, path->c_str(), mode);
}

// `implied` is the mode that the class adds to its caller's.
#define TENON_WATCH_STREAM(stream, implied)                                                      \
    TN_API void tn_watched_##stream##_new(void* self, const char* path, OpenMode mode) {         \
        new (self) std::stream(path_for_stream(path, mode | (implied)), mode);                   \
    }                                                                                            \
    TN_API void tn_watched_##stream##_new_string(void* self, const std::string* path,            \
                                                 OpenMode mode) {                                \
        tn_watched_##stream##_new(self, path->c_str(), mode);                                    \
    }                                                                                            \
    TN_API void tn_watched_##stream##_open(std::stream* self, const char* path, OpenMode mode) { \
        self->open(path_for_stream(path, mode | (implied)), mode);                               \
    }                                                                                            \
    TN_API void tn_watched_##stream##_open_string(std::stream* self, const std::string* path,    \
                                                  OpenMode mode) {                               \
        tn_watched_##stream##_open(self, path->c_str(), mode);                                   \
    }
TENON_WATCH_STREAM(ofstream, std::ios::out)
TENON_WATCH_STREAM(fstream, OpenMode())

#ifdef TENON_CHARS
// This constructs the base of a derived class, which C++ cannot ask for by name.
void construct_ofstream_base(void* self, void* tables, const char* path, OpenMode mode) asm(
    "_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC2E" TENON_CHARS)
    __attribute__((visibility("default")));

TN_API void tn_watched_ofstream_base(void* self, void* tables, const char* path, OpenMode mode) {
    construct_ofstream_base(self, tables, path_for_stream(path, mode | std::ios::out), mode);
}
TN_API void tn_watched_ofstream_base_string(void* self, void* tables, const std::string* path,
                                            OpenMode mode) {
    tn_watched_ofstream_base(self, tables, path->c_str(), mode);
}
#endif

TN_API int tn_watched_pthread_detach(pthread_t thread) noexcept {
    DetachedThreads::note(thread);
    return pthread_detach(thread);
}

TN_API int tn_watched_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                     void* (*body)(void*), void* argument) noexcept {
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) pthread_attr_getdetachstate(attributes, &state);
    if (state == PTHREAD_CREATE_JOINABLE) return pthread_create(thread, attributes, body, argument);
    std::unique_ptr<HeldThread> held(new (std::nothrow) HeldThread{body, argument});
    if (!held) return EAGAIN;
    const std::lock_guard lock(held->mutex);
    if (const int error = pthread_create(thread, attributes, HeldThread::run, held.get()))
        return error;
    DetachedThreads::note(*thread);
    std::ignore = held.release();
    return 0;
}

TN_API void tn_watched_thread_detach(std::thread* self) {
    if (self->joinable()) DetachedThreads::note(self->native_handle());
    self->detach();
}

} // extern "C"

} // namespace tenon::core
