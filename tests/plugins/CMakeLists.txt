set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(test_plugins)

# add_test_plugin(<target> <source> <definition>...)
function(add_test_plugin target source)
  tenon_add_plugin(${target} ${source})
  target_compile_definitions(${target} PRIVATE ${ARGN})
  add_dependencies(test_plugins ${target})
endfunction()

# A library that is built without tenon_add_plugin.
function(add_test_library target source)
  add_library(${target} MODULE ${source})
  target_link_libraries(${target} PRIVATE tenon::tenon)
  add_dependencies(test_plugins ${target})
endfunction()

foreach(version 1 2)
  add_test_plugin(tally${version} ../package/contract/tally.cpp VERSION="${version}.0.0")
  add_test_plugin(worker${version} worker.cpp VERSION=${version})
  add_test_plugin(pump${version} pump.cpp VERSION=${version})
endforeach()

foreach(skew reordered extra_method missing_method retyped_method next_number dropped_property
             retyped_property namesake)
  string(TOUPPER ${skew} macro)
  add_test_plugin(${skew} skewed.cpp ${macro})
endforeach()

foreach(name echo duplicate_type missing_symbol throwing_initialiser eager_initialiser
             thread_local with_statics with_helper hoarder)
  add_test_plugin(${name} ${name}.cpp)
endforeach()

foreach(version 1 2 3 4)
  add_test_plugin(zoo${version} zoo.cpp VERSION=${version})
endforeach()
add_test_plugin(farm farm.c)

add_library(helper_library SHARED helper_library.cpp)
target_link_libraries(helper_library PRIVATE tenon::tenon)
set_target_properties(helper_library PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(with_helper PRIVATE helper_library)

add_test_library(not_a_plugin not_a_plugin.c)
add_test_library(nodelete with_statics.cpp)
target_link_options(nodelete PRIVATE LINKER:-z,nodelete)
add_test_library(unique_symbol unique_symbol.cpp)
