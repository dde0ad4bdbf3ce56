set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME Package.Installs COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(Package.Installs PROPERTIES FIXTURES_SETUP installed LABELS package)

function(add_package_test name)
  add_test(NAME Package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${prefix}
                                        ${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN})
  set_tests_properties(Package.${name}
    PROPERTIES FIXTURES_REQUIRED installed LABELS package SKIP_RETURN_CODE 77)
endfunction()

add_package_test(Contract contract gcc gcc)
add_package_test(ContractUnoptimised contract gcc-O0 gcc-O0)
add_package_test(ContractWithLtoAndStripped contract gcc-lto gcc-lto)
add_package_test(ContractWithClangPlugins contract gcc clang)
add_package_test(ContractWithUnoptimisedClangPlugins contract gcc-O0 clang-O0)
add_package_test(ContractWithClangHost contract clang gcc)
add_package_test(ValuesCrossIntoClangPlugin values $<TARGET_FILE:tenon_tests>)
add_package_test(EditsWithBothToolchains edits)
add_package_test(Processes processes)
add_package_test(ContractWithPkgConfig with_pkg_config)
add_package_test(ContractWithTheTarball with_tarball ${PROJECT_BINARY_DIR})
add_package_test(ContractWithTheDeb with_deb ${PROJECT_BINARY_DIR})
set_tests_properties(Package.ContractWithTheDeb PROPERTIES RUN_SERIAL ON)
# CTest starts the costliest tests first, so that no long test is left to run alone at the end.
set_tests_properties(Package.EditsWithBothToolchains PROPERTIES COST 30)

set(pages_with_samples
  README.md docs/app-files.md docs/c-api.md docs/changing.md docs/command.md docs/dispatch.md
  docs/debugging.md docs/event-loops.md docs/helpers.md docs/interfaces.md docs/ir.md docs/libraries.md
  docs/plugins.md docs/processes.md docs/properties.md docs/reloading.md docs/signals.md docs/tutorial.md docs/types.md docs/values.md)
foreach(page IN LISTS pages_with_samples)
  cmake_path(GET page STEM name)
  add_package_test(PageWorksAsWritten.${name} page ${PROJECT_SOURCE_DIR}/${page})
endforeach()

list(APPEND pages_with_samples docs/python.md)
if(TENON_BUILD_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  add_package_test(PageWorksAsWritten.python page ${PROJECT_SOURCE_DIR}/docs/python.md)
  add_package_test(ContractInPython python_contract)
  add_package_test(FilterIsEditedUnderAScript python_filter ${PROJECT_SOURCE_DIR}/examples/filter)
  set_tests_properties(Package.PageWorksAsWritten.python Package.ContractInPython
                       Package.FilterIsEditedUnderAScript PROPERTIES ENVIRONMENT
    "PYTHON=${Python_EXECUTABLE};PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endif()

file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests/abi ../abi/[0-9]*)
foreach(release IN LISTS releases)
  add_package_test(RunsTheManualOf.${release} manual_of ${release})
  set_tests_properties(Package.RunsTheManualOf.${release} PROPERTIES COST 30 ENVIRONMENT
    "PYTHON=${Python_EXECUTABLE};PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()

add_test(NAME Manual.AgreesWithTheTree
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/docs/check.py ${pages_with_samples})

# clang-tidy sees only what is in the build.
add_library(contract_host OBJECT EXCLUDE_FROM_ALL contract/host.cpp)
target_link_libraries(contract_host PRIVATE tenon::tenon)
add_library(contract_queues OBJECT EXCLUDE_FROM_ALL contract/queues.cpp)
target_link_libraries(contract_queues PRIVATE tenon::tenon)
add_library(edits OBJECT EXCLUDE_FROM_ALL edits/planner.cpp edits/state.cpp edits/together.cpp edits/tracker.cpp)
target_compile_definitions(edits PRIVATE VERSION=1)
target_link_libraries(edits PRIVATE tenon::tenon)
set_target_properties(edits PROPERTIES UNITY_BUILD OFF)
add_library(processes OBJECT EXCLUDE_FROM_ALL processes/client.cpp processes/fragile.cpp processes/isolated.cpp)
target_compile_definitions(processes PRIVATE VERSION=1)
target_link_libraries(processes PRIVATE tenon::remote)
set_target_properties(processes PROPERTIES UNITY_BUILD OFF)
