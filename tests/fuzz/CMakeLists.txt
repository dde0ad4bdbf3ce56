if(NOT TENON_BUILD_FUZZER)
  return()
endif()

# Measuring coverage would slow every other test, so the fuzzer compiles its own copy of the code
# that reads manifests. That copy comes first, so the linker prefers it to the library's.
set(covered base/quark call/prototype export/descriptor library/elf_file plugin/linkage plugin/manifest
            plugin/version reload/changes reload/plan value/shape)
list(TRANSFORM covered REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
add_executable(manifest_fuzz manifest_fuzz.cpp ${covered})
target_compile_options(manifest_fuzz PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(manifest_fuzz PRIVATE tenon_objects)
target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)
add_dependencies(manifest_fuzz test_plugins)
