// Makes plugins and their libraries call Tenon's substitutes for a few functions of the C and C++
// libraries. That is how a reload learns of files and threads. Each substitute passes the call on.
#pragma once

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// Deals with the program and the C++ library. Only the first call does anything.
void watch_calls_of_program();

// Deals with a plugin and all the libraries that it needs. If `sees_threads` is true, the threads
// that the plugin starts or detaches are noted too.
void watch_calls_of_plugin(const MappedLibrary& plugin, bool sees_threads);

} // namespace tenon::core
