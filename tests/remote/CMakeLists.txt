file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(remote_tests ${sources} ../support/files.cpp ../support/queues.cpp ../support/support.cpp)
target_link_libraries(remote_tests PRIVATE tenon::remote GTest::gmock_main Threads::Threads)
compile_quickly(remote_tests)
add_dependencies(remote_tests test_plugins tenon_child)
gtest_discover_tests(remote_tests DISCOVERY_MODE PRE_TEST)

add_test(NAME Crossing.IntoAnotherProcess COMMAND tenon_tests --gtest_filter=Crossing.*-*Boxes*)
set_tests_properties(Crossing.IntoAnotherProcess PROPERTIES ENVIRONMENT TENON_ECHO_ISOLATED=1)

# This client is made from the schema alone.
add_executable(schema_client schema_client.cpp)
target_link_libraries(schema_client PRIVATE tenon_schema)
target_compile_options(schema_client PRIVATE -O0)

foreach(subject attach machines)
  add_test(NAME Command.${subject} COMMAND Python3::Interpreter -B -m unittest ${subject}_test
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(Command.${subject} PROPERTIES ENVIRONMENT
    "TENON=$<TARGET_FILE:tenon_command>;PLUGINS=${PROJECT_BINARY_DIR}/tests/plugins;SCHEMA_CLIENT=$<TARGET_FILE:schema_client>")
endforeach()
