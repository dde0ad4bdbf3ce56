set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(test_plugins)

add_library(journal SHARED journal.c)
target_include_directories(journal PRIVATE ${PROJECT_SOURCE_DIR}/include)

# Reading tenon.hpp is most of the work of compiling a small plugin, so they share one precompiled
# copy. This target has the same flags as they have, and exists only to make that copy.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
tenon_add_plugin(precompiled_header ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_precompile_headers(precompiled_header PRIVATE <tenon/tenon.hpp>)
set_target_properties(precompiled_header PROPERTIES EXPORT_COMPILE_COMMANDS OFF DEFINE_SYMBOL "")

# add_test_plugin(<target> [STATIC] <source> <definition>...)
function(add_test_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg STATIC "" "")
  list(POP_FRONT arg_UNPARSED_ARGUMENTS source)
  if(arg_STATIC)
    tenon_add_plugin(${target} STATIC ${source})
  else()
    tenon_add_plugin(${target} ${source})
    if(source MATCHES "[.]cpp$" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
      target_precompile_headers(${target} REUSE_FROM precompiled_header)
    endif()
  endif()
  target_compile_definitions(${target} PRIVATE ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE journal)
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
  add_test_plugin(station${version} station.cpp VERSION=${version})
  add_test_plugin(pump${version} pump.cpp VERSION=${version})
  add_test_plugin(ticker${version} ticker.cpp VERSION=${version})
  add_test_plugin(ledger${version} ledger.cpp VERSION=${version})
  add_test_plugin(daemon${version} daemon.cpp VERSION=${version})
  add_test_plugin(device${version} plant.cpp LEVEL=0 VERSION=${version})
  add_test_plugin(valve${version} plant.cpp LEVEL=1 VERSION=${version})
  add_test_plugin(gauge${version} plant.cpp LEVEL=2 VERSION=${version})
  add_test_plugin(evolving${version} evolving.c VERSION=${version})

  add_library(neighbour${version} SHARED neighbour.c)
  target_compile_definitions(neighbour${version} PRIVATE VERSION=${version})
  set_target_properties(neighbour${version} PROPERTIES
    OUTPUT_NAME neighbour LIBRARY_OUTPUT_DIRECTORY neighbour${version})
  add_dependencies(test_plugins neighbour${version})
  add_test_plugin(with_neighbour${version} with_neighbour.c VERSION=${version})
  target_link_libraries(with_neighbour${version} PRIVATE neighbour1)
  target_compile_options(with_neighbour${version} PRIVATE -O0 -g)
  set_target_properties(with_neighbour${version} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/neighbour1:${CMAKE_CURRENT_BINARY_DIR})
endforeach()

foreach(version 1 2)
  add_test_plugin(depot${version} depot.cpp VERSION=${version})
  add_test_plugin(fragile${version} fragile.cpp VERSION=${version})
  add_test_plugin(store${version} store.cpp VERSION=${version})
  add_test_plugin(workshop${version} workshop.cpp VERSION=${version})
endforeach()
foreach(version 1 2 3)
  add_test_plugin(crate${version} crate.c VERSION=${version})
  add_test_plugin(keys${version} keys.c VERSION=${version})
endforeach()
# It is enough for clang-tidy to see one version of each.
set_target_properties(depot1 fragile1 store1 workshop1 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(skew reordered extra_method missing_method retyped_method next_number dropped_property
             retyped_property namesake)
  string(TOUPPER ${skew} macro)
  add_test_plugin(${skew} skewed.cpp ${macro})
endforeach()

foreach(name echo duplicate_type missing_symbol throwing_initialiser eager_initialiser
             thread_local with_statics with_helper hoarder shapes)
  add_test_plugin(${name} ${name}.cpp)
endforeach()

foreach(version 1 2 3 4)
  add_test_plugin(zoo${version} zoo.cpp VERSION=${version})
endforeach()
add_test_plugin(farm farm.c)

foreach(version 1 2 3)
  add_test_plugin(latch${version} latch.c VERSION=${version})
endforeach()
foreach(version 1 2)
  add_test_plugin(hatch${version} hatch.c VERSION=${version})
  add_test_plugin(bolt${version} bolt.cpp VERSION=${version})
endforeach()

foreach(version 1 2 3)
  add_test_plugin(maths${version} maths.c VERSION=${version})
endforeach()
add_test_plugin(house house.cpp)
add_test_plugin(unruly unruly.c)
add_test_plugin(rival maths.c VERSION=4)
foreach(version 1 2)
  add_test_plugin(compiler${version} compiler.cpp VERSION=${version})
  target_link_libraries(compiler${version} PRIVATE tenon::jit)
endforeach()

# Each compiler that is installed gives its own reading of the calling convention.
find_program(TENON_GCC NAMES g++)
find_program(TENON_CLANG NAMES clang++-19 clang++-20 clang++-18)
if(CMAKE_CROSSCOMPILING)
  set(TENON_GCC ${CMAKE_CXX_COMPILER})
  list(APPEND TENON_CLANG --target=${CMAKE_LIBRARY_ARCHITECTURE})
endif()
foreach(compiler GCC CLANG)
  # A compiler may be installed without a standard library that it can use.
  execute_process(COMMAND ${TENON_${compiler}} -std=c++20 -fPIC -shared -include cstdint -xc++ /dev/null
                          -o ${CMAKE_CURRENT_BINARY_DIR}/compiler_probe
                  RESULT_VARIABLE status ERROR_QUIET)
  if(status EQUAL 0)
    set(library libsignatures_${compiler}.so)
    add_custom_command(OUTPUT ${library} DEPENDS signatures.cpp signatures.hpp
      COMMAND ${TENON_${compiler}} -std=c++20 -O1 -fPIC -shared -o ${library}
              -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/signatures.cpp)
    target_sources(test_plugins PRIVATE ${library})
  endif()
endforeach()
add_library(signatures OBJECT EXCLUDE_FROM_ALL signatures.cpp) # For clang-tidy.
target_link_libraries(signatures PRIVATE tenon::tenon)

add_library(helper_library SHARED helper_library.cpp)
target_link_libraries(helper_library PRIVATE tenon::tenon)
set_target_properties(helper_library PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(with_helper PRIVATE helper_library)

add_test_library(not_a_plugin not_a_plugin.c)
add_test_library(nodelete with_statics.cpp)
target_link_options(nodelete PRIVATE LINKER:-z,nodelete)
add_test_library(unique_symbol unique_symbol.cpp)
add_test_library(plain_tally ../package/contract/tally.cpp)
target_compile_definitions(plain_tally PRIVATE VERSION="plain")

# It lists first a library that needs its other one, and has no run path.
add_library(lodger SHARED not_a_plugin.c)
target_link_libraries(lodger PRIVATE neighbour1)
set_target_properties(lodger PROPERTIES SKIP_BUILD_RPATH ON)
add_test_plugin(with_lodger with_neighbour.c VERSION=3)
target_link_libraries(with_lodger PRIVATE lodger neighbour1)
foreach(target lodger with_lodger)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
endforeach()
set_target_properties(with_lodger PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN:$ORIGIN/neighbour1)

add_test_plugin(waiting_initialiser waiting_initialiser.c)
add_test_plugin(own_thread loose_end.c OWN_THREAD)
add_test_plugin(key_destructor loose_end.c KEY_DESTRUCTOR)
add_test_plugin(signal_handler loose_end.c)
add_test_plugin(tidy_handler loose_end.c CLEANS_UP)
add_test_plugin(std_thread std_loose_end.cpp IS_THREAD=true)
add_test_plugin(global_locale std_loose_end.cpp IS_THREAD=false)
# These show that tenon/export.hpp is enough for a plugin.
set_target_properties(std_thread global_locale PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

set(root PARENT="tenon.Object")
set(base1 node.c NAME="base" VERSION="1.2.0" ${root})
set(middle node.c NAME="middle" VERSION="1" ${root} NEEDS="base" "RANGE=\">=1.2 <2\"")
add_test_plugin(base1 ${base1})
add_test_plugin(base2 node.c NAME="base" VERSION="2.0.0" ${root})
add_test_plugin(cyclic_base node.c NAME="base" VERSION="1.3" ${root} NEEDS="top" RANGE="")
add_test_plugin(middle ${middle})
add_test_plugin(top node.c NAME="top" VERSION="1" ${root} NEEDS="middle" RANGE="")
add_test_plugin(heir node.c NAME="heir" VERSION="1" PARENT="node.base")
add_test_plugin(link node.c NAME="link@@" VERSION="1" ${root} NEEDS="link%%" RANGE="")
add_test_plugin(last_link node.c NAME="link@@" VERSION="1" ${root})

add_test_plugin(linked_base STATIC ${base1})
add_test_plugin(linked_middle STATIC ${middle})
add_test_plugin(linked_shapes STATIC shapes.cpp)

# clang-tidy has seen all of these sources in another target.
set_target_properties(tally2 plain_tally worker2 pump2 ticker1 ledger2 nodelete global_locale
                      compiler2 station2 daemon2 device1 device2 valve2 gauge1 gauge2
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test_plugin(survey1 survey.cpp VERSION=1)
add_test_plugin(survey2 survey.cpp VERSION=2)
set_target_properties(survey2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test_plugin(luggage luggage.cpp)

add_test_plugin(grove grove.cpp)

add_test_plugin(needs_neighbour node.c NAME="needs_neighbour" VERSION="1" PARENT="tenon.Object"
                NEEDS="with_neighbour" RANGE="")
foreach(version 1 2)
  add_test_plugin(serial_reader${version} serial_reader.cpp VERSION=${version})
endforeach()
set_target_properties(serial_reader1 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(version 1 2)
  add_test_plugin(sender${version} post.cpp IS_SENDER=1 VERSION=${version})
  add_test_plugin(receiver${version} post.cpp IS_SENDER=0 VERSION=${version})
endforeach()
set_target_properties(sender1 receiver1 receiver2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(version 1 2)
  foreach(name lamp eye)
    add_test_plugin(${name}${version} colours.cpp WHICH="${name}" VERSION=${version})
  endforeach()
endforeach()
set_target_properties(lamp1 eye1 eye2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
