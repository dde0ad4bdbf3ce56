foreach(subject guest random isa hostile reload)
  add_test(NAME Rv64.${subject} COMMAND Python3::Interpreter -B -m unittest ${subject}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Rv64.${subject} PROPERTIES COST 10 ENVIRONMENT
    "TENON=$<TARGET_FILE:tenon_command>;MACHINE=${PROJECT_BINARY_DIR}/examples/rv64")
endforeach()

# These take too long on an interpreter that is not optimised, so the sanitizers leave them out.
set_tests_properties(Rv64.guest Rv64.random PROPERTIES LABELS package COST 30)
