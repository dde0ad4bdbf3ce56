# Plugins on other people's libraries. The libraries are not built with a sanitiser, so neither are these.
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  return()
endif()

add_executable(library_host host.cpp)
target_link_libraries(library_host PRIVATE tenon::remote)
add_dependencies(library_host tenon_child)

# add_library_test(<name> <pkg-config module> <what the host must print>)
# Builds <name>.cpp as a plugin, and has the host load, use, reload and unload it.
function(add_library_test name module expected)
  if(module)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
    if(NOT ${name}_FOUND)
      add_test(NAME Libraries.${name} COMMAND bash -c
               "source ${PROJECT_SOURCE_DIR}/tests/support/skip.sh; skip 'This test needs ${module}.'")
      set_tests_properties(Libraries.${name} PROPERTIES SKIP_RETURN_CODE 77)
      return()
    endif()
  endif()
  tenon_add_plugin(on_${name} ${name}.cpp)
  target_compile_options(on_${name} PRIVATE -O0)
  if(module)
    target_link_libraries(on_${name} PRIVATE PkgConfig::${name})
  endif()
  add_test(NAME Libraries.${name}
           COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/expect_output "${expected}"
                   $<TARGET_FILE:library_host> $<TARGET_FILE:on_${name}>)
endfunction()

set(stays "^20 reloads; stays mapped; loads again$")
add_library_test(lua lua5.4 "^20 reloads; is unmapped; loads again$")
add_library_test(spdlog spdlog "${stays}")
add_library_test(glib glib-2.0 "${stays}")
add_library_test(qt Qt6Core "${stays}")
add_library_test(gtype gobject-2.0 "^refused: .*registers a GType.*stays mapped; refused: .*shared library")
add_library_test(protobuf protobuf "^refused: .*generated code of ping.proto.*stays mapped; refused: ")

if(TARGET on_protobuf)
  find_program(TENON_PROTOC protoc REQUIRED)
  execute_process(COMMAND ${TENON_PROTOC} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ping.proto
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
  add_library(ping OBJECT ${CMAKE_CURRENT_BINARY_DIR}/ping.pb.cc)
  target_compile_options(ping PRIVATE -w -O0)
  target_link_libraries(ping PRIVATE PkgConfig::protobuf)
  set_target_properties(ping PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(on_protobuf SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(on_protobuf PRIVATE ping)
  add_test(NAME Libraries.protobuf.isolated
           COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/expect_output "^20 reloads; is unmapped; loads again$"
                   $<TARGET_FILE:library_host> $<TARGET_FILE:on_protobuf> isolated)
endif()

# The plugin promises to clean up, so only the OpenMP library's staying mapped keeps its threads alive.
find_package(OpenMP QUIET COMPONENTS CXX)
add_library_test(openmp "" "^20 reloads; is unmapped; loads again$")
if(OpenMP_CXX_FOUND)
  target_link_libraries(on_openmp PRIVATE OpenMP::OpenMP_CXX)
else()
  set_tests_properties(Libraries.openmp PROPERTIES DISABLED ON)
  target_compile_options(on_openmp PRIVATE -Wno-unknown-pragmas)
endif()

if(TARGET scores2)
  add_test(NAME Libraries.sqlite COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sqlite_test $<TARGET_FILE:tenon_command>
                                         $<TARGET_FILE_DIR:scores2> ${PROJECT_SOURCE_DIR}/examples/sqlite)
endif()
