# These build their own plugins against the installed Tenon, without the sanitisers.
foreach(subject like_dlopen staleness side_effects old_state spawning exceptions copies tools)
  add_test(NAME Linker.${subject} COMMAND Python3::Interpreter -B -m unittest ${subject}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Linker.${subject} PROPERTIES FIXTURES_REQUIRED installed LABELS package
    ENVIRONMENT PREFIX=${PROJECT_BINARY_DIR}/tests/package/prefix)
endforeach()
