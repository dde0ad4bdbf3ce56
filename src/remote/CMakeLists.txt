pkg_check_modules(capnp REQUIRED IMPORTED_TARGET GLOBAL capnp-rpc>=0.9 kj-tls openssl)
find_program(TENON_CAPNP capnp REQUIRED)

# The compiler looks for the standard schemas only under /usr and under the prefix that it was built
# for. A copy that has been moved, such as one from conda-forge, must be told where they are.
file(REAL_PATH ${TENON_CAPNP} capnp_program)
cmake_path(GET capnp_program PARENT_PATH capnp_programs)
cmake_path(REPLACE_FILENAME capnp_programs include OUTPUT_VARIABLE capnp_schemas)
set(TENON_CAPNP_SCHEMAS ${capnp_schemas} CACHE PATH "The directory that holds capnp/c++.capnp")

# Makes the library `target` from a schema. The code is generated while configuring, so that
# clang-tidy finds the header without a build, and is exempt from warnings and from clang-tidy.
function(tenon_add_schema target schema)
  cmake_path(ABSOLUTE_PATH schema)
  cmake_path(GET schema FILENAME name)
  cmake_path(GET schema PARENT_PATH directory)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}-${capnp_capnp-rpc_VERSION})
  if(${schema} IS_NEWER_THAN ${output}/${name}.h)
    file(MAKE_DIRECTORY ${output})
    execute_process(COMMAND ${TENON_CAPNP} compile -o${TENON_CAPNP}c-c++:${output}
                            --import-path=${TENON_CAPNP_SCHEMAS}
                            --src-prefix=${directory} ${schema} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  add_library(${target} STATIC ${output}/${name}.c++)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${target} SYSTEM INTERFACE ${output})
  target_compile_options(${target} PRIVATE -w
    PUBLIC "SHELL:-include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/capnp_prelude.hpp\"")
  target_link_libraries(${target} PUBLIC PkgConfig::capnp)
endfunction()
tenon_add_schema(tenon_schema tenon.capnp)

# The library compiles its own copy of errors and locks, and reaches libtenon through the public API
# and base/bridge.hpp. The fuzzer links these objects itself.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tenon_remote_objects OBJECT ${sources} ../base/failure.cpp
            ../base/fork.cpp ../base/futex.cpp)
target_include_directories(tenon_remote_objects PUBLIC ..)
target_compile_definitions(tenon_remote_objects PUBLIC TENON_PUBLIC_API_ONLY)
target_link_libraries(tenon_remote_objects PUBLIC tenon fmt::fmt tenon_schema Threads::Threads)
set_target_properties(tenon_remote_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

add_library(tenon_remote SHARED)
add_library(tenon::remote ALIAS tenon_remote)
target_link_libraries(tenon_remote PUBLIC tenon PRIVATE $<BUILD_INTERFACE:tenon_remote_objects>)
tenon_export_c_api(tenon_remote libtenon-remote.map)
set_target_properties(tenon_remote PROPERTIES
  OUTPUT_NAME tenon-remote
  EXPORT_NAME remote
  INSTALL_RPATH $ORIGIN)

# The library finds this program in the directory tenon/ beside itself.
add_executable(tenon_child ../cli/child.cpp ../cli/common/crash.cpp)
target_include_directories(tenon_child PRIVATE ..)
target_link_libraries(tenon_child PRIVATE tenon_remote fmt::fmt)
set_target_properties(tenon_child PROPERTIES
  OUTPUT_NAME tenon-child
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenon
  INSTALL_RPATH $ORIGIN/..)
