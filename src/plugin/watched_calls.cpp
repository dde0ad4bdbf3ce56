#include "plugin/watched_calls.hpp"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/platform/mixed_exceptions.hpp"
#include "base/platform/spawning.hpp"
#include "function/home.hpp"
#include "function/started_threads.hpp"
#include "library/imports.hpp"
#include "plugin/file_protection.hpp"

// The constructor of libstdc++'s std::thread calls this private method to start the thread.
#define TENON_START_THREAD \
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"

namespace tenon::core {

[[gnu::visibility("default")]] void start_std_thread(std::thread*, void**,
                                                     void (*)()) __asm__(TENON_START_THREAD);

namespace {

const char* path_for_mode(const char* path, const char* mode) noexcept {
    return FileProtection::path_to_open(path, mode[0] == 'w' && !std::strchr(mode, 'x'));
}

const char* path_for_flags(const char* path, int flags, int directory = AT_FDCWD) noexcept {
    return FileProtection::path_to_open(path, (flags & (O_TRUNC | O_EXCL)) == O_TRUNC, directory);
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
    return Real(path_for_flags(path, flags), flags, mode);
}

// _FORTIFY_SOURCE makes a call of open() without a mode a call of this.
int watched_open_2(const char* path, int flags) {
    return open(path_for_flags(path, flags), flags, 0);
}

template <auto& Real> int watched_openat(int directory, const char* path, int flags, mode_t mode) {
    return Real(directory, path_for_flags(path, flags, directory), flags, mode);
}

template <auto& Real> int watched_creat(const char* path, mode_t mode) {
    return Real(path_for_flags(path, O_TRUNC), mode);
}

// The file streams of both C++ libraries open their files with fopen().
std::span<const Redirect> file_redirects() noexcept {
    static const Redirect all[] = {
        {"fopen", watched_fopen<fopen>},       {"fopen64", watched_fopen<fopen64>},
        {"freopen", watched_freopen<freopen>}, {"freopen64", watched_freopen<freopen64>},
        {"open", watched_open<open>},          {"open64", watched_open<open64>},
        {"__open_2", watched_open_2},          {"__open64_2", watched_open_2},
        {"openat", watched_openat<openat>},    {"openat64", watched_openat<openat64>},
        {"creat", watched_creat<creat>},       {"creat64", watched_creat<creat64>}};
    return all;
}

int watched_close(int descriptor) {
    return FileProtection::may_close(descriptor) ? close(descriptor) : 0;
}

// A stream cannot be freed without its descriptor, so a spared stream is only flushed.
int watched_fclose(std::FILE* stream) {
    return FileProtection::may_close(stream->_fileno) ? std::fclose(stream) : std::fflush(stream);
}

// A thread that starts detached, or detaches itself, could end before it has been noted. So it
// first waits for the mutex.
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

int watched_pthread_detach(pthread_t thread) noexcept {
    StartedThreads::note_detached(thread);
    return pthread_detach(thread);
}

int watched_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                           void* (*body)(void*), void* argument) noexcept {
    if (!running_home().object) return pthread_create(thread, attributes, body, argument);
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) pthread_attr_getdetachstate(attributes, &state);
    StartedThreads::Pointers given = StartedThreads::pointers_through(argument);
    std::unique_ptr<HeldThread> held(new (std::nothrow) HeldThread{body, argument});
    if (!held) return EAGAIN;
    const std::lock_guard lock(held->mutex);
    if (const int error = pthread_create(thread, attributes, HeldThread::run, held.get()))
        return error;
    state == PTHREAD_CREATE_JOINABLE ? StartedThreads::note(*thread, std::move(given))
                                     : StartedThreads::note_detached(*thread);
    std::ignore = held.release();
    return 0;
}

// A member function gets its object as the first argument, and a std::unique_ptr by its address.
void watched_start_thread(std::thread* self, void** function, void (*unused)()) {
    StartedThreads::Pointers given = StartedThreads::pointers_through(*function);
    start_std_thread(self, function, unused);
    StartedThreads::note(self->native_handle(), std::move(given));
}

void watched_thread_detach(std::thread* self) {
    if (self->joinable()) StartedThreads::note_detached(self->native_handle());
    self->detach();
}

void watch_library(const MappedLibrary& library) noexcept {
    library.redirect(file_redirects());
    library.redirect(spawning_redirects());
    library.redirect(exception_redirects());
}

void watch_needed_libraries(const MappedLibrary& user, std::set<std::string>& seen) {
    for (const std::string& name : user.needed()) {
        if (is_runtime_library(name) && !name.starts_with("libc++.so")) continue;
        if (!seen.insert(name).second) continue;
        const linker::Library open = linker::find_mapped(name);
        const MappedLibrary library(open);
        watch_library(library);
        watch_needed_libraries(library, seen);
    }
}

} // namespace

// Two threads may both do the work, since neither may wait for the other: one of them could be in a
// static initialiser, and so hold the dynamic linker's lock.
void watch_calls_of_program() {
    static constinit std::atomic<bool> is_done = false;
    if (is_done) return;
    // In a program that has this code linked in, the substitutes would call themselves.
    if (const MappedLibrary program(getauxval(AT_ENTRY));
        !program.extent().contains(spawning_redirects().front().function))
        program.redirect(spawning_redirects());
    watch_library(MappedLibrary(linker::find_mapped("libstdc++.so.6")));
    if (!exception_redirects().empty())
        for (const char* each : {"libtenon.so.1", "libtenon-remote.so.1"})
            MappedLibrary(linker::find_mapped(each)).redirect(exception_redirects());
    is_done = true;
}

// A thread that a library starts, such as a worker of its pool, is no thread of the calling object.
void watch_calls_of_plugin(const MappedLibrary& plugin, bool sees_threads) {
    const Redirect descriptors[] = {{"close", watched_close}, {"fclose", watched_fclose}};
    const Redirect threads[] = {{"pthread_create", watched_pthread_create},
                                {"pthread_detach", watched_pthread_detach},
                                {TENON_START_THREAD, watched_start_thread},
                                {"_ZNSt6thread6detachEv", watched_thread_detach}};
    watch_library(plugin);
    plugin.redirect(descriptors);
    if (sees_threads) plugin.redirect(threads);
    std::set<std::string> seen;
    watch_needed_libraries(plugin, seen);
}

} // namespace tenon::core
