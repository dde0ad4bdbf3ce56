if(NOT TENON_BUILD_FUZZER)
  return()
endif()

target_compile_options(tenon_objects PRIVATE -fsanitize=fuzzer-no-link)
add_executable(manifest_fuzz manifest_fuzz.cpp)
target_link_libraries(manifest_fuzz PRIVATE tenon_objects)
target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
add_dependencies(manifest_fuzz test_plugins)

target_compile_options(tenon_remote_objects PRIVATE -fsanitize=fuzzer-no-link)
add_executable(request_fuzz request_fuzz.cpp)
target_link_libraries(request_fuzz PRIVATE tenon_remote_objects)
target_link_options(request_fuzz PRIVATE -fsanitize=fuzzer)
