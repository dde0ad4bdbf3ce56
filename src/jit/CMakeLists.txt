file(GLOB sources CONFIGURE_DEPENDS *.cpp ir/*.cpp passes/*.cpp)
list(FILTER sources EXCLUDE REGEX "/portable.cpp$")
add_library(tenon_jit SHARED ${sources})
add_library(tenon::jit ALIAS tenon_jit)
target_include_directories(tenon_jit PRIVATE ..)
target_link_libraries(tenon_jit PUBLIC tenon PRIVATE fmt::fmt PkgConfig::libffi)
tenon_export_c_api(tenon_jit)
set_target_properties(tenon_jit PROPERTIES
  OUTPUT_NAME tenon-jit
  EXPORT_NAME jit
  INSTALL_RPATH $ORIGIN
  UNITY_BUILD ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

if(NOT TENON_NATIVE_CODE)
  target_sources(tenon_jit PRIVATE portable.cpp)
  return()
endif()

find_package(asmjit REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS x86/*.cpp)
target_sources(tenon_jit PRIVATE ${sources})
target_link_libraries(tenon_jit PRIVATE asmjit::asmjit)

# Debian 12's archive cannot be linked into a shared library as it is.
include(CheckSourceCompiles)
block(PROPAGATE TENON_ASMJIT_IS_PIC)
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared)
  set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
  check_source_compiles(CXX "#include <asmjit/core.h>
    int main() { asmjit::JitRuntime runtime; asmjit::DebugUtils::debugOutput(\"\"); }"
    TENON_ASMJIT_IS_PIC)
endblock()
if(NOT TENON_ASMJIT_IS_PIC)
  target_sources(tenon_jit PRIVATE x86/wrap_stderr.c)
  target_link_options(tenon_jit PRIVATE LINKER:--wrap=stderr)
endif()
