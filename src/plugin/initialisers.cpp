#include "plugin/initialisers.hpp"

#include <utility>

#include <unistd.h>

#include "library/elf_edit.hpp"
#include "plugin/watched_calls.hpp"

namespace tenon::core {
namespace {

// glibc gives each initialiser the program's arguments, and Rust's and Go's rely on that.
constinit int program_argument_count = 0;
constinit char** program_arguments = nullptr;

[[gnu::constructor]] void note_program_arguments(int count, char** arguments) {
    program_argument_count = count;
    program_arguments = arguments;
}

void run_hidden_initialisers(const MappedLibrary& plugin) {
    using Initialiser = void (*)(int, char**, char**);
    for (const Initialiser each :
         plugin.array<Initialiser>(ElfEdit::hidden_initialisers, DT_INIT_ARRAYSZ))
        each(program_argument_count, program_arguments, environ);
}

} // namespace

Initialisers::Initialisers(bool sees_threads) noexcept
    : outer_(std::exchange(innermost, this)), sees_threads_(sees_threads) {}

Initialisers::~Initialisers() { innermost = outer_; }

// Closing the plugin will run its finalisers, so its initialisers run even if watching has failed.
void Initialisers::run(const MappedLibrary& plugin) noexcept {
    if (std::exchange(has_run_, true)) return;
    tn_error* error = nullptr;
    guard(&error, [&] { watch_calls_of_plugin(plugin, sees_threads_); });
    guard(error ? nullptr : &error, [&] {
        try {
            run_hidden_initialisers(plugin);
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& thrown) {
            fail(TN_INIT_FAILED, "a static initialiser threw an exception: {}", thrown.what());
        } catch (...) {
            fail(TN_INIT_FAILED, "a static initialiser threw an exception");
        }
    });
    error_ = SharedPtr<tn_error>::adopt(error);
}

void Initialisers::check() const {
    if (error_) throw Failure(tn_error_retain(error_.get()));
}

// A private copy calls this as it is opened, so no header declares it. If a program other than
// Tenon opens the copy, there is no Initialisers.
extern "C" TN_API void tn_plugin_init() {
    const MappedLibrary plugin(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
    Initialisers::innermost ? Initialisers::innermost->run(plugin)
                            : run_hidden_initialisers(plugin);
}

} // namespace tenon::core
