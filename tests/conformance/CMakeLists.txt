# One suite, with each of two hosts and each of two plugins, in one process and isolated.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(conformance_suite OBJECT suite.c)

foreach(language c cpp)
  tenon_add_plugin(meter_${language} meter.${language})
  add_executable(conformance_${language} host.${language})
  target_link_libraries(conformance_${language} PRIVATE conformance_suite tenon::remote)
  add_dependencies(conformance_${language} tenon_child)
endforeach()

foreach(host c cpp)
  foreach(place "" isolated)
    string(JOIN . name Conformance ${place} host_${host})
    add_test(NAME ${name}.plugin_c
             COMMAND conformance_${host} $<TARGET_FILE:meter_c> $<TARGET_FILE:meter_cpp> ${place})
    add_test(NAME ${name}.plugin_cpp
             COMMAND conformance_${host} $<TARGET_FILE:meter_cpp> $<TARGET_FILE:meter_c> ${place})
  endforeach()
endforeach()
