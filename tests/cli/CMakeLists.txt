foreach(subject usage inspect check call run app_file values shell terminal project)
  add_test(NAME Command.${subject} COMMAND Python3::Interpreter -B -m unittest ${subject}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Command.${subject} PROPERTIES ENVIRONMENT
    "TENON=$<TARGET_FILE:tenon_command>;PLUGINS=${PROJECT_BINARY_DIR}/tests/plugins")
endforeach()

# It builds plugins of its own, without the sanitizers.
set_tests_properties(Command.project PROPERTIES LABELS package)
