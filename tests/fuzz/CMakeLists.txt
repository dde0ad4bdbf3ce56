if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  return()
endif()

# The reader is compiled again, with the fuzzer's counters. The linker takes the rest from an archive.
set(reader plugin/elf_file plugin/manifest plugin/version plugin/changes plugin/linkage
           object/types/definition object/values/shape object/values/parse)
list(TRANSFORM reader REPLACE .+ ${PROJECT_SOURCE_DIR}/src/\\0.cpp)
add_library(fuzzed_reader OBJECT EXCLUDE_FROM_ALL ${reader})
set_target_properties(fuzzed_reader PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(tenon_archive STATIC EXCLUDE_FROM_ALL)
target_link_libraries(tenon_archive PUBLIC tenon_objects)
add_executable(manifest_fuzz EXCLUDE_FROM_ALL manifest_fuzz.cpp $<TARGET_OBJECTS:fuzzed_reader>)
foreach(target fuzzed_reader manifest_fuzz)
  target_compile_options(${target} PRIVATE -O1 -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE tenon_archive)
endforeach()
target_link_options(manifest_fuzz PRIVATE -fsanitize=fuzzer)
add_dependencies(manifest_fuzz test_plugins)
