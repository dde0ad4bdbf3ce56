# One suite, with each of two hosts and each of two plugins.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(conformance_suite OBJECT suite.c)

foreach(language c cpp)
  tenon_add_plugin(meter_${language} meter.${language})
  add_executable(conformance_${language} host.${language})
  target_link_libraries(conformance_${language} PRIVATE conformance_suite tenon::tenon)
endforeach()

foreach(host c cpp)
  add_test(NAME Conformance.host_${host}.plugin_c
           COMMAND conformance_${host} $<TARGET_FILE:meter_c> $<TARGET_FILE:meter_cpp>)
  add_test(NAME Conformance.host_${host}.plugin_cpp
           COMMAND conformance_${host} $<TARGET_FILE:meter_cpp> $<TARGET_FILE:meter_c>)
endforeach()
