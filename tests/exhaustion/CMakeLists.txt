# ThreadSanitizer's allocator cannot be replaced.
if(CMAKE_CXX_FLAGS MATCHES sanitize=thread)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(exhaustion allocator.cpp export.c shortage.cpp scenarios.cpp)
target_link_libraries(exhaustion PRIVATE tenon::jit Threads::Threads)
# Were the plugins to bring this library in, dlclose would need memory; see docs/limits.md.
target_link_libraries(exhaustion PRIVATE journal)
target_link_options(exhaustion PRIVATE LINKER:--no-as-needed)
target_compile_options(exhaustion PRIVATE -Og)
add_dependencies(exhaustion test_plugins)

foreach(scenario Objects Loading Catalogue Dispatch Sources Code State)
  add_test(Exhaustion.${scenario}.OneAllocationFails exhaustion ${scenario} once)
endforeach()
# Under a sanitizer, sweeping each scenario a second time would take minutes.
set(scenarios Objects Dispatch)
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  list(APPEND scenarios Loading Catalogue Sources Code State Heirs)
endif()
foreach(scenario IN LISTS scenarios)
  add_test(Exhaustion.${scenario}.MemoryRunsOut exhaustion ${scenario} memory)
endforeach()
foreach(scenario Loading Catalogue Sources)
  add_test(Exhaustion.${scenario}.DescriptorsRunOut exhaustion ${scenario} descriptors)
endforeach()
