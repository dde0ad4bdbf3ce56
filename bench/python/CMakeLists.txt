# One class, as a plugin and bound with each peer that is installed.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind QUIET CONFIG HINTS ${PROJECT_BINARY_DIR}/nanobind/nanobind/cmake)
find_path(pybind11_headers pybind11/pybind11.h)
find_program(TENON_GIR_SCANNER g-ir-scanner)
find_program(TENON_GIR_COMPILER g-ir-compiler)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

tenon_add_plugin(bench_counter plugin.cpp)
add_dependencies(bench bench_counter tenon_python)

# The peers are optimised for speed, where their own CMake functions would optimise for size.
if(nanobind_FOUND)
  nanobind_add_module(with_nanobind NOMINSIZE NB_SUPPRESS_WARNINGS nanobind.cpp)
  set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(nanobind-static PRIVATE -w)
  add_dependencies(bench with_nanobind)
  set(nanobind_peer nanobind)
endif()

if(pybind11_headers)
  Python_add_library(with_pybind11 MODULE WITH_SOABI pybind11.cpp)
  set_target_properties(with_pybind11 PROPERTIES CXX_VISIBILITY_PRESET hidden)
  add_dependencies(bench with_pybind11)
  set(pybind11_peer pybind11)
endif()

if(gobject_FOUND AND TENON_GIR_SCANNER AND TENON_GIR_COMPILER)
  add_library(with_gobject SHARED gobject.c)
  target_link_libraries(with_gobject PRIVATE PkgConfig::gobject)
  target_compile_options(with_gobject PRIVATE -Wno-pedantic)
  add_custom_command(OUTPUT Bench-1.typelib DEPENDS with_gobject gobject.h
    COMMAND ${TENON_GIR_SCANNER} --quiet --no-libtool --namespace Bench --nsversion 1 --include GObject-2.0
            --library with_gobject --library-path ${CMAKE_CURRENT_BINARY_DIR} --output Bench-1.gir
            ${CMAKE_CURRENT_SOURCE_DIR}/gobject.h
    COMMAND ${TENON_GIR_COMPILER} --shared-library $<TARGET_FILE:with_gobject> --output Bench-1.typelib Bench-1.gir)
  add_custom_target(bench_typelib DEPENDS Bench-1.typelib)
  add_dependencies(bench bench_typelib)
  set(gobject_peer gobject)
endif()

target_compile_definitions(bench PRIVATE
  PYTHON="${Python_EXECUTABLE}"
  BUILD_ROOT="${PROJECT_BINARY_DIR}"
  NANOBIND_PEER="${nanobind_peer}"
  PYBIND11_PEER="${pybind11_peer}"
  GOBJECT_PEER="${gobject_peer}")
