find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libffi REQUIRED IMPORTED_TARGET libffi)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp object/*.cpp plugin/*.cpp)
add_library(tenon SHARED ${sources})
add_library(tenon::tenon ALIAS tenon)

target_include_directories(tenon
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE .)
target_compile_features(tenon PUBLIC cxx_std_20)
target_link_libraries(tenon
  PRIVATE fmt::fmt PkgConfig::libelf PkgConfig::libffi Threads::Threads ${CMAKE_DL_LIBS})

# Calls within the library are direct. It is never unmapped, because threads call it as they exit.
target_compile_options(tenon PRIVATE -fno-semantic-interposition -fno-plt -ftls-model=initial-exec)
# Vector moves of values that were just stored as two words stall the processor.
target_compile_options(tenon PRIVATE -fno-tree-slp-vectorize)
target_link_options(tenon PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libtenon.map)
set_target_properties(tenon PROPERTIES
  VERSION 1.0
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libtenon.map)
