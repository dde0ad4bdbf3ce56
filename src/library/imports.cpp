#include "library/imports.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>

#include "base/counted.hpp"
#include "base/mutex.hpp"
#include "base/platform/linker.hpp"

namespace tenon::core {
namespace {

bool starts_with_any(std::string_view text,
                     std::initializer_list<std::string_view> prefixes) noexcept {
    return std::ranges::any_of(prefixes,
                               [text](std::string_view each) { return text.starts_with(each); });
}

struct Risk {
    std::string_view symbol; // If it ends with a star, it stands for all that begin with the rest.
    const char* phrase;
};

constexpr const char* starts_thread = "start a thread of its own";
constexpr const char* notifies = "have the C library call it back from a thread";
constexpr const char* adds_key = "give threads a destructor";
constexpr const char* handles_signal = "install a signal handler";
constexpr const char* sets_hook = "give the C or C++ library a function to call later";
constexpr const char* lends_memory = "give the C or C++ library memory of its own to use later";
constexpr const char* sets_locale = "set the global locale, or give a locale a facet of its own";
constexpr const char* looks_up = "call any library";

// These come from reading the headers of glibc, libstdc++ and libc++. The C library itself forgets
// the functions given to atexit, at_quick_exit and pthread_atfork when their library is closed, and
// it keeps a library mapped for the destructors of its thread_local variables.
constexpr Risk risks[] = {{"pthread_create", starts_thread},
                          {"thrd_create", starts_thread},
                          {"clone", starts_thread},
                          {"_ZNSt6thread15_M_start_thread*", starts_thread},
                          {"timer_create", notifies},
                          {"mq_notify", notifies},
                          {"getaddrinfo_a", notifies},
                          {"aio_read*", notifies},
                          {"aio_write*", notifies},
                          {"aio_fsync*", notifies},
                          {"lio_listio*", notifies},
                          {"pthread_key_create", adds_key},
                          {"tss_create", adds_key},
                          {"_ZSt25notify_all_at_thread_exit*", adds_key},
                          {"_ZNSt3__125notify_all_at_thread_exit*", adds_key},
                          {"_ZNSt13__future_base13_State_baseV211_Make_ready6_M_set*", adds_key},
                          {"signal", handles_signal},
                          {"__sysv_signal", handles_signal},
                          {"sysv_signal", handles_signal},
                          {"bsd_signal", handles_signal},
                          {"ssignal", handles_signal},
                          {"sigset", handles_signal},
                          {"sigaction", handles_signal},
                          {"__sigaction", handles_signal},
                          {"on_exit", sets_hook},
                          {"fopencookie", sets_hook},
                          {"makecontext", sets_hook},
                          {"register_printf_*", sets_hook},
                          {"error_print_progname", sets_hook},
                          {"obstack_alloc_failed_handler", sets_hook},
                          {"argp_program_*", sets_hook},
                          {"_ZSt13set_terminate*", sets_hook},
                          {"_ZSt14set_unexpected*", sets_hook},
                          {"_ZSt15set_new_handler*", sets_hook},
                          {"_ZNSt8ios_base17register_callback*", sets_hook},
                          {"_ZNSt3__18ios_base17register_callback*", sets_hook},
                          {"_ZNSt3pmr20set_default_resource*", sets_hook},
                          {"_ZNSt3__13pmr20set_default_resource*", sets_hook},
                          {"_ZNSt9basic_iosIcSt11char_traitsIcEE5rdbufEP*", lends_memory},
                          {"_ZNSt9basic_iosIwSt11char_traitsIwEE5rdbufEP*", lends_memory},
                          {"putenv", lends_memory},
                          {"setbuf", lends_memory},
                          {"setbuffer", lends_memory},
                          {"setvbuf", lends_memory},
                          {"fmemopen", lends_memory},
                          {"open_memstream", lends_memory},
                          {"open_wmemstream", lends_memory},
                          {"openlog", lends_memory},
                          {"initstate", lends_memory},
                          {"setstate", lends_memory},
                          {"hsearch", lends_memory},
                          {"addseverity", lends_memory},
                          {"sigaltstack", lends_memory},
                          {"sigstack", lends_memory},
                          {"_ZNSt6locale6global*", sets_locale},
                          {"_ZNSt3__16locale6global*", sets_locale},
                          {"_ZNSt6locale5_Impl16_M_install_facet*", sets_locale},
                          {"_ZNSt3__16locale14__install_ctor*", sets_locale},
                          {"dlopen", looks_up},
                          {"dlmopen", looks_up},
                          {"dlsym", looks_up},
                          {"dlvsym", looks_up}};

constexpr const char* gtype = "a GType";
constexpr const char* a_flag = "a command-line flag";

constexpr Registration registrations[] = {
    {"_ZN6google8protobuf8internal14AddDescriptors", "protobuf messages", true},
    {"_ZN6google8protobuf8internal20AddDescriptorsRunner", "protobuf messages", true},
    {"g_type_register_static", gtype},
    {"g_type_register_fundamental", gtype},
    {"g_boxed_type_register_static", gtype},
    {"g_pointer_type_register_static", gtype},
    {"g_enum_register_static", gtype},
    {"g_flags_register_static", gtype},
    {"g_param_type_register_static", gtype},
    {"_ZN6google14FlagRegistererC", a_flag},
    {"_ZN6gflags14FlagRegistererC", a_flag},
    {"_ZN4llvm2cl6Option11addArgument", a_flag}};

// Each library is asked for itself, because one that was first opened while memory was short may
// not search those that it needs.
bool is_in_standard_library(const char* symbol) {
    for (const std::string& path : linker::mapped_files()) {
        if (!starts_with_any(
                path.substr(path.rfind('/') + 1),
                {"libc.so", "libm.so", "libstdc++.so", "libc++.so", "libgcc_s.so", "ld-linux"}))
            continue;
        const linker::Library library = linker::find_mapped(path);
        if (!library) throw std::bad_alloc(); // Nothing else keeps a mapped library from opening.
        if (linker::symbol(library, symbol)) return true;
    }
    return false;
}

} // namespace

bool is_runtime_library(std::string_view soname) noexcept {
    return starts_with_any(
        soname, {"libtenon.so",  "libtenon-",     "libc.so",     "libm.so",      "libmvec.so",
                 "libstdc++.so", "libgcc_s.so",   "libc++.so",   "libc++abi.so", "libunwind.so",
                 "ld-linux",     "libpthread.so", "libdl.so",    "librt.so",     "libatomic.so",
                 "libasan.so",   "libtsan.so",    "libubsan.so", "liblsan.so",   "libclang_rt."});
}

bool is_standard_name(std::string_view name) noexcept {
    if (!name.starts_with("_Z")) return false;
    // Skip what marks a local, a guard, a virtual table, type information or a qualified name.
    name.remove_prefix(std::min(name.find_first_not_of("_ZGVTIHWNKROP"), name.size()));
    if (name.starts_with("SN") || name.starts_with("SS"))
        name.remove_prefix(name[1] == 'N' ? 2 : 1);
    return starts_with_any(name,
                           {"St", "Sa", "Ss", "Si", "So", "Sd", "9__gnu_cxx", "10__cxxabiv1"});
}

// The libraries are asked once for each name that they have.
bool is_runtime_symbol(std::string_view name) {
    if (is_standard_name(name) ||
        starts_with_any(name, {"tn_", "__cxa_", "_ITM_", "_Unwind_", "__gmon_", "__gcov",
                               "__atomic_", "_ZGV", "_ZTH", "__asan_", "__tsan_", "__ubsan_",
                               "__lsan_", "__sanitizer_", "__start_", "__stop_"}))
        return true;
    struct Known {
        Mutex mutex;
        std::set<std::string, std::less<>> names TENON_GUARDED_BY(mutex);
    };
    Known& known = immortal<Known>();
    if (const Lock lock(known.mutex); known.names.contains(name)) return true;
    // NOLINTNEXTLINE(*-stringview-data-usage)
    if (!is_in_standard_library(name.data())) return false;
    const Lock lock(known.mutex);
    known.names.emplace(name);
    return true;
}

const char* risk_of(std::string_view import) noexcept {
    if (import.starts_with("tn_")) return nullptr;
    for (const auto& [symbol, phrase] : risks)
        if (symbol.ends_with('*') ? import.starts_with(symbol.substr(0, symbol.size() - 1))
                                  : import == symbol)
            return phrase;
    return nullptr;
}

const Registration* registration_by(std::string_view import) noexcept {
    for (const Registration& each : registrations)
        if (import.starts_with(each.prefix)) return &each;
    return nullptr;
}

} // namespace tenon::core
