cmake_minimum_required(VERSION 3.25)
project(tenon VERSION 1.1.0 LANGUAGES C CXX
        DESCRIPTION "A runtime for programs made of plugins that can be replaced live")

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  message(FATAL_ERROR "Tenon needs GCC 12 or Clang 16 or later, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler.")
endif()

option(TENON_BUILD_COMMAND "Build the command (needs CLI11, toml++, nlohmann-json and libedit)"
       ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_JIT "Build libtenon-jit" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_REMOTE "Build libtenon-remote (needs Cap'n Proto and OpenSSL)"
       ${TENON_BUILD_COMMAND})
option(TENON_BUILD_PYTHON "Build the Python package (needs the headers of Python 3.11 or later)" OFF)
option(TENON_BUILD_TESTS "Build the tests (needs GoogleTest, RapidCheck and zlib)" OFF)
option(TENON_BUILD_EXAMPLES "Build the examples (needs zlib)" OFF)
option(TENON_BUILD_BENCH "Build the benchmarks" OFF)
option(TENON_BUILD_FUZZER "With the tests, build the fuzzer (needs Clang and a sanitizer)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

include(GNUInstallDirs)
include(cmake/tenon-plugin.cmake)

if((TENON_BUILD_COMMAND OR TENON_BUILD_PYTHON) AND NOT TENON_BUILD_REMOTE)
  message(FATAL_ERROR "The command and the Python package need TENON_BUILD_REMOTE")
endif()

add_subdirectory(src)
if(TENON_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SKBUILD) # A wheel has only what python/CMakeLists.txt installs.
  return()
endif()
include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if((TENON_BUILD_EXAMPLES OR TENON_BUILD_TESTS OR TENON_BUILD_BENCH)
   AND NOT (TENON_BUILD_COMMAND AND TENON_BUILD_JIT))
  message(FATAL_ERROR "The tests, examples and benchmarks need TENON_BUILD_COMMAND and TENON_BUILD_JIT")
endif()
if(TENON_BUILD_BENCH AND NOT TENON_BUILD_PYTHON)
  message(FATAL_ERROR "The benchmarks need TENON_BUILD_PYTHON")
endif()
if(TENON_BUILD_EXAMPLES OR TENON_BUILD_TESTS OR TENON_BUILD_BENCH)
  add_subdirectory(examples)
endif()
if(TENON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TENON_BUILD_BENCH)
  add_subdirectory(bench)
endif()
