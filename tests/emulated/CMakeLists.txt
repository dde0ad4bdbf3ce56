# What a cross build needs beyond the ordinary tests. `./dev arm` runs them all under qemu-user.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The kernel cannot start another processor's program, so a script takes the place of tenon-child.
set_target_properties(tenon_child PROPERTIES OUTPUT_NAME tenon-child-emulated)
runnable(child tenon_child $<TARGET_FILE_DIR:tenon_child>/tenon-child)

target_sources(tenon_tests PRIVATE futex_number.c)

# tests/package builds these programs against an installed Tenon, with this machine's compilers.
foreach(program contract/host contract/queues edits/state edits/together)
  string(REPLACE / _ target emulated_${program})
  add_executable(${target} ../package/${program}.cpp)
  target_link_libraries(${target} PRIVATE tenon::tenon)
  target_compile_definitions(${target} PRIVATE VERSION=1)
  runnable(${target} ${target})
endforeach()
add_dependencies(emulated_contract_host tally1 tally2)
foreach(version 1 2 3)
  add_test_plugin(tracker${version} ../package/edits/tracker.cpp VERSION=${version})
  add_dependencies(emulated_edits_state tracker${version})
  add_dependencies(emulated_edits_together tracker${version})
endforeach()
foreach(version 2 3)
  add_test_plugin(planner${version} ../package/edits/planner.cpp VERSION=${version})
  add_dependencies(emulated_edits_together planner${version})
endforeach()

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check)
add_test(NAME Emulated.Contract COMMAND ${check} contract ${emulated_contract_host}
         ${emulated_contract_queues} $<TARGET_FILE:tally1> $<TARGET_FILE:tally2>)
add_test(NAME Emulated.Edits COMMAND ${check} edits ${emulated_edits_state} ${emulated_edits_together})

# The conformance suite in one process. These hosts spare the short selection the time that
# libtenon-remote takes to compile.
foreach(host c cpp)
  set(target emulated_conformance_${host})
  add_executable(${target} ../conformance/host.${host} without_remote.c)
  target_link_libraries(${target} PRIVATE conformance_suite tenon::tenon)
  add_dependencies(${target} meter_c meter_cpp)
  add_test(NAME Emulated.Conformance.host_${host}.plugin_c
           COMMAND ${target} $<TARGET_FILE:meter_c> $<TARGET_FILE:meter_cpp>)
  add_test(NAME Emulated.Conformance.host_${host}.plugin_cpp
           COMMAND ${target} $<TARGET_FILE:meter_cpp> $<TARGET_FILE:meter_c>)
endforeach()
