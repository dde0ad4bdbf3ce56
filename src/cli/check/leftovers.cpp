#include "cli/check/leftovers.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include "base/platform/heap.hpp"

namespace tenon::cli {
namespace {

using core::words_in;
using Address = std::uintptr_t;
using Library = Leftovers::Library;

std::vector<Library> mapped_libraries() {
    std::vector<Library> all;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* list) {
            Library& library = static_cast<std::vector<Library>*>(list)->emplace_back();
            library.path = info->dlpi_name;
            for (const ElfW(Phdr) & each : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (each.p_type != PT_LOAD) continue;
                const Address begin = info->dlpi_addr + each.p_vaddr;
                library.begin = std::min(library.begin, begin);
                library.end = begin + each.p_memsz;
                if (each.p_flags & PF_W) library.variables.emplace_back(begin, library.end);
            }
            return 0;
        },
        &all);
    return all;
}

std::string file_name(const Library& library) {
    return std::filesystem::path(library.path).filename();
}

// Tenon and the runtimes point to a mapped plugin for reasons of their own.
bool may_be_given_pointers(const Library& library) {
    const std::string name = file_name(library);
    return !name.empty() &&
           std::ranges::none_of(
               std::initializer_list<const char*>{"libtenon", "libc.so", "libstdc++", "libc++",
                                                  "libgcc_s", "libunwind", "ld-", "linux-vdso",
                                                  "libasan", "libtsan", "libubsan", "libclang_rt"},
               [&](const char* each) { return name.starts_with(each); });
}

// Maps the end of each writable mapping that has no file, such as a heap or a stack, to its start.
std::map<Address, Address> anonymous_memory() {
    std::map<Address, Address> ranges;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        Address begin = 0;
        Address end = 0;
        char dash = 0;
        std::string access;
        std::istringstream(line) >> std::hex >> begin >> dash >> end >> access;
        if (access.starts_with("rw") && line.find('/') == std::string::npos &&
            !line.ends_with("[stack]"))
            ranges[end] = begin;
    }
    return ranges;
}

// Returns the size of the block from malloc that seems to start at `block`, or zero. A sanitiser
// has a malloc of its own.
std::size_t block_size(Address block) {
    using Query = std::size_t (*)(Address);
    static const auto is_owned =
        reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "__sanitizer_get_ownership"));
    static const auto size_of =
        reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"));
    if (!is_owned) return core::size_of_block(block);
    return static_cast<int>(is_owned(block)) != 0 ? size_of(block) : 0;
}

} // namespace

Leftovers::Leftovers(const std::string& path) : name_(std::filesystem::path(path).filename()) {}

// A copy has the plugin's file name, unless it lies in memory. The libraries are kept open, so that
// they can still be searched once the plugin has gone.
void Leftovers::find_plugin() {
    for (const Library& each : mapped_libraries())
        if (file_name(each) == name_ || each.path.starts_with("/proc/"))
            generations_.push_back(each);
        else if (may_be_given_pointers(each))
            dlopen(each.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

bool Leftovers::is_in_plugin(Address address) const noexcept {
    return std::ranges::any_of(generations_,
                               [address](const Library& each) { return each.contains(address); });
}

// This is true of return addresses, functions and string literals, but not of statics.
bool Leftovers::is_code_or_constant(Address address) const noexcept {
    return std::ranges::any_of(generations_, [address](const Library& each) {
        return each.contains(address) &&
               (each.variables.empty() || address < each.variables[0].first);
    });
}

// The C library's variables hold the destructors of thread keys, the name given to openlog and the
// like. Its list for atexit, which is harmless, has only scrambled pointers to code.
void Leftovers::find_in_c_library(Words& found) const {
    const std::vector<Library> all = mapped_libraries();
    const auto libc = std::ranges::find(all, LIBC_SO, file_name);
    if (libc == all.end()) return;
    // A deleted key's destructor stays in the table until its place is used again.
    std::vector<pthread_key_t> unused;
    for (pthread_key_t key = 0; pthread_key_create(&key, nullptr) == 0;) unused.push_back(key);
    std::ranges::for_each(unused, pthread_key_delete);
    for (const auto& [begin, end] : libc->variables) {
        const std::vector<Address> words = words_in(begin, end);
        if (words.empty())
            found.emplace_back(
                "nothing can be verified, because this process may not search its own memory");
        if (std::ranges::any_of(words, [this](Address word) { return is_code_or_constant(word); }))
            found.emplace_back("the C library still has one of its functions or strings, such as "
                               "the destructor of a thread key");
    }
    std::ifstream timers("/proc/self/timers");
    for (std::string line; std::getline(timers, line);)
        if (line.starts_with("notify: signal/tid"))
            found.emplace_back("a timer from timer_create is still set to call a function");
}

void Leftovers::find_handlers(Words& found) const {
    const auto note = [&](auto* pointer, const std::string& what) {
        if (is_in_plugin(reinterpret_cast<Address>(pointer)))
            found.push_back(what + " is still its own");
    };
    for (int number = 1; number < NSIG; ++number)
        if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0)
            note(action.sa_handler, sigabbrev_np(number)
                                        ? fmt::format("the handler of SIG{}", sigabbrev_np(number))
                                        : fmt::format("the handler of signal {}", number));
    note(std::get_terminate(), "the handler of std::terminate");
    note(std::get_new_handler(), "the handler of operator new");
    for (char** each = environ; each && *each; ++each) note(*each, "a string in the environment");
    for (const std::ios* each :
         std::initializer_list<std::ios*>{&std::cin, &std::cout, &std::cerr, &std::clog})
        note(each->rdbuf(), "the buffer of a standard stream");
    for (const FILE* each : {stdin, stdout, stderr})
        note(each->_IO_buf_base, "the buffer of a standard stream");
}

// The kernel shows a blocked thread's stack pointer and next instruction as the last two numbers of
// its file `syscall`. Only the part of the stack above that pointer is in use.
void Leftovers::find_threads(Words& found) const {
    const std::map<Address, Address> memory = anonymous_memory();
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::getline(std::ifstream(task.path() / "comm"), name);
        if (task.path().filename() == std::to_string(gettid()) || name.starts_with("tenon "))
            continue;
        Words numbers;
        for (int tries = 0; tries < 100 && numbers.size() < 3; ++tries, usleep(2000)) {
            std::ifstream call(task.path() / "syscall");
            numbers.assign(std::istream_iterator<std::string>(call), {});
        }
        if (numbers.size() == 1) found.push_back("the thread " + name + " is still busy");
        if (numbers.size() < 3) continue;
        const Address top = std::stoull(numbers[numbers.size() - 2], nullptr, 16);
        const auto stack = memory.upper_bound(top);
        if (stack == memory.end()) continue;
        // A return address counts, but an argument or a variable that points to the plugin's data
        // does not.
        const auto is_code = [this](Address word) { return is_code_or_constant(word); };
        if (std::ranges::any_of(words_in(top, std::min(stack->first, top + (1 << 20))), is_code))
            found.push_back("the thread " + name + " may still return to its code");
    }
}

// Follows whatever looks like a pointer, from the library's variables through the heap.
bool Leftovers::is_reachable_from(const Library& library) const {
    const std::map<Address, Address> memory = anonymous_memory();
    // A library may point to the dynamic linker's list, which leads to every other library.
    std::set<Address> seen;
    for (const link_map* each = _r_debug.r_map; each; each = each->l_next)
        seen.insert(reinterpret_cast<Address>(each));
    for (auto pending = library.variables; !pending.empty();) {
        const auto [begin, end] = pending.back();
        pending.pop_back();
        for (const Address word : words_in(begin, end)) {
            if (is_in_plugin(word)) return true;
            const auto range = memory.upper_bound(word);
            const Address block = core::start_of_block(word);
            if (range == memory.end() || word < range->second || word % sizeof word != 0 ||
                !seen.insert(block).second)
                continue;
            if (const std::size_t size = block_size(block))
                pending.emplace_back(block, block + size);
        }
    }
    return false;
}

Words Leftovers::find() const {
    Words found;
    find_handlers(found);
    find_in_c_library(found);
    find_threads(found);
    for (const Library& each : mapped_libraries())
        if (!is_in_plugin(each.begin) && may_be_given_pointers(each) && is_reachable_from(each))
            found.push_back(file_name(each) + " still has a pointer to its code or statics");
    return found;
}

} // namespace tenon::cli
