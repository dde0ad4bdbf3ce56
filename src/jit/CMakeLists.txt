set(TENON_NATIVE_CODE AUTO CACHE STRING
    "Give the JIT its x86-64 back end: ON, OFF, or AUTO if a suitable asmjit is installed")

# The JIT compiles its own copy of errors and locks, and reaches libtenon only through the public
# API.
file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp ir/*.cpp passes/*.cpp)
add_library(tenon_jit SHARED api.cpp cache.cpp ${sources} ../base/failure.cpp
            ../base/fork.cpp ../base/futex.cpp)
add_library(tenon::jit ALIAS tenon_jit)
target_include_directories(tenon_jit PRIVATE ..)
target_compile_definitions(tenon_jit PRIVATE TENON_PUBLIC_API_ONLY)
target_link_libraries(tenon_jit PUBLIC tenon PRIVATE fmt::fmt PkgConfig::libffi)
tenon_export_c_api(tenon_jit libtenon-jit.map)
set_target_properties(tenon_jit PROPERTIES
  OUTPUT_NAME tenon-jit
  EXPORT_NAME jit
  INSTALL_RPATH $ORIGIN
  UNITY_BUILD ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

include(CheckSourceCompiles)

# Sets `result` to the reason why the x86-64 back end cannot be built, or to "" if it can.
function(tenon_find_native_obstacle result)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(${result} "the processor is not x86-64" PARENT_SCOPE)
    return()
  endif()
  find_package(asmjit QUIET)
  if(NOT asmjit_FOUND)
    set(${result} "asmjit is not installed" PARENT_SCOPE)
    return()
  endif()

  # asmjit changes its API freely, so try some of the calls that the back end makes. Repeat a check
  # that has failed, since another asmjit may have been installed.
  if(NOT TENON_ASMJIT_HAS_KNOWN_API)
    unset(TENON_ASMJIT_HAS_KNOWN_API CACHE)
  endif()
  set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
  check_source_compiles(CXX "#include <asmjit/x86.h>
    int main() {
      asmjit::JitRuntime runtime;
      asmjit::x86::Assembler out;
      out.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
      out.mov(asmjit::x86::gpq(0), asmjit::x86::ptr(out.newLabel()).cloneResized(8));
      asmjit::DebugUtils::errorAsString(asmjit::kErrorOk);
      return runtime.allocator()->blockSize() == 0;
    }" TENON_ASMJIT_HAS_KNOWN_API)
  if(TENON_ASMJIT_HAS_KNOWN_API)
    set(${result} "" PARENT_SCOPE)
  else()
    set(${result} "the asmjit in ${asmjit_DIR} has an API that Tenon does not support" PARENT_SCOPE)
  endif()
endfunction()

set(has_native_code OFF)
if(TENON_NATIVE_CODE)
  tenon_find_native_obstacle(obstacle)
  string(TOUPPER ${TENON_NATIVE_CODE} choice)
  if(NOT obstacle)
    set(has_native_code ON)
  elseif(choice STREQUAL AUTO)
    message(NOTICE "Tenon's JIT will interpret its code, which is slower, because ${obstacle}. "
                   "Native code needs x86-64 and asmjit 1.9 to 1.11.")
  else()
    message(FATAL_ERROR "TENON_NATIVE_CODE is ON, but ${obstacle}. Native code needs x86-64 and "
                        "asmjit 1.9 to 1.11. Set TENON_NATIVE_CODE to AUTO or OFF to use the "
                        "interpreter.")
  endif()
endif()

# This definition tells the tests which engine was built. It is not installed.
target_compile_definitions(tenon_jit
  INTERFACE $<BUILD_INTERFACE:TENON_HAS_NATIVE_CODE=$<BOOL:${has_native_code}>>)

if(NOT has_native_code)
  target_sources(tenon_jit PRIVATE portable.cpp)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS x86/*.cpp)
target_sources(tenon_jit PRIVATE ${sources})
target_link_libraries(tenon_jit PRIVATE asmjit::asmjit)

# Debian 12's libasmjit.a refers to `stderr` in a way that cannot be linked into a shared library.
# Detect that fault, and work around it with x86/wrap_stderr.c.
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
