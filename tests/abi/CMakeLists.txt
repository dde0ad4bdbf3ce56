# add_abi_test(<name> <command>...)
function(add_abi_test name)
  add_test(NAME Abi.${name} COMMAND ${ARGN})
  set_tests_properties(Abi.${name} PROPERTIES LABELS package SKIP_RETURN_CODE 77
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

set(baseline Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/baseline.py)
set(run ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE_DIR:tenon>)

# Each release has a directory here, which names its commit and holds its baselines.
file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release IN LISTS releases)
  add_abi_test(KeepsTheBaselineOf.${release} ${baseline} check $<TARGET_FILE_DIR:tenon> ${release})
  add_abi_test(KeepsTheConstantsOf.${release} ${baseline} constants ${release})
  add_abi_test(RunsProgramsOf.${release} ${run} ${CMAKE_CURRENT_BINARY_DIR}/${release} ${release})
endforeach()
add_abi_test(RunsProgramsOfALaterMinorVersion ${run} ${CMAKE_CURRENT_BINARY_DIR}/later later)

add_executable(descriptors descriptors.c)
target_link_libraries(descriptors PRIVATE tenon::jit tenon::remote)
# The catalogue takes the first plugin of each name, so it needs a directory with only one.
tenon_add_plugin(descriptors_meter ../conformance/meter.c)
set_target_properties(descriptors_meter PROPERTIES
  OUTPUT_NAME meter_c
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Abi.TakesEveryDescriptor COMMAND descriptors $<TARGET_FILE_DIR:descriptors_meter>)
