function(add_programs_test name release)
  add_test(NAME Abi.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE_DIR:tenon>
                                    ${CMAKE_CURRENT_BINARY_DIR}/${release} ${release})
  set_tests_properties(Abi.${name} PROPERTIES LABELS package
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release IN LISTS releases)
  add_test(NAME Abi.KeepsTheBaselineOf.${release}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/baseline.py check
                   $<TARGET_FILE_DIR:tenon> ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  set_tests_properties(Abi.KeepsTheBaselineOf.${release} PROPERTIES LABELS package)
  add_programs_test(RunsProgramsOf.${release} ${release})
endforeach()
add_programs_test(RunsProgramsOfALaterMinorVersion later)

add_executable(descriptors descriptors.c)
target_link_libraries(descriptors PRIVATE tenon::jit)
# The catalogue takes the first plugin of each name, so it needs a directory with only one.
tenon_add_plugin(descriptors_meter ../conformance/meter.c)
set_target_properties(descriptors_meter PROPERTIES
  OUTPUT_NAME meter_c
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Abi.TakesEveryDescriptor COMMAND descriptors $<TARGET_FILE_DIR:descriptors_meter>)
