find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libffi REQUIRED IMPORTED_TARGET libffi)

# The libraries are never unmapped, because threads run their code until the process ends.
function(tenon_export_c_api target version_script)
  cmake_path(ABSOLUTE_PATH version_script)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete
                      LINKER:--version-script=${version_script})
  set_target_properties(${target} PROPERTIES VERSION 1.1 SOVERSION 1 LINK_DEPENDS ${version_script})
endfunction()

# Clang checks that code holds the lock that each shared field is annotated with.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety>)

# libtenon consists of every source here except those of the other libraries and the command.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(jit|remote|cli)/")

# Tests of what the library does not export link these objects themselves.
add_library(tenon_objects OBJECT ${sources})
target_include_directories(tenon_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(tenon_objects
  PUBLIC fmt::fmt PkgConfig::libelf PkgConfig::libffi Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tenon_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
# The sources are small, and reading their headers once for each would take most of the time.
set_target_properties(tenon_objects PROPERTIES UNITY_BUILD ON)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set_target_properties(tenon_objects PROPERTIES UNITY_BUILD_BATCH_SIZE 32)
endif()
# The watcher uses the public C++ API, whose classes have the same names as the library's own, so
# a unity build must compile it separately.
set(watcher ${sources})
list(FILTER watcher INCLUDE REGEX "/watcher[.]cpp$")
set_source_files_properties(${watcher} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# clang-tidy's search for escaping exceptions explores these files afresh from each caller that it can
# see, which would take many minutes.
if(CMAKE_EXPORT_COMPILE_COMMANDS)
  set_source_files_properties(value/converter.cpp value/format.cpp value/matching.cpp value/signature.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
# One function in this file must end with a jump, in every kind of build.
set_source_files_properties(plugin/linker_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
# Calls within the library are direct.
target_compile_options(tenon_objects
  PRIVATE -fno-semantic-interposition -fno-plt -ftls-model=initial-exec)
# Vector moves of values that were just stored as two words stall the processor.
target_compile_options(tenon_objects PRIVATE -fno-tree-slp-vectorize)

add_library(tenon SHARED)
add_library(tenon::tenon ALIAS tenon)
target_include_directories(tenon
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tenon PUBLIC cxx_std_20)
target_link_libraries(tenon PRIVATE $<BUILD_INTERFACE:tenon_objects>)
tenon_export_c_api(tenon libtenon.map)

if(TENON_BUILD_JIT)
  add_subdirectory(jit)
endif()
if(TENON_BUILD_REMOTE)
  add_subdirectory(remote)
endif()
if(TENON_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
