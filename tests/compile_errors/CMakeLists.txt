# Each block of mistakes.cpp gives its name and the message that it must cause.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mistakes.cpp)
file(STRINGS mistakes.cpp blocks REGEX "^#ifdef ")
foreach(block IN LISTS blocks)
  string(REGEX MATCH "^#ifdef ([A-Z_]+) +// (.*)" matched "${block}")
  add_test(NAME CompileError.${CMAKE_MATCH_1}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
                   -D${CMAKE_MATCH_1} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
  set_tests_properties(CompileError.${CMAKE_MATCH_1} PROPERTIES LABELS package
    PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*tenon: [^\n]*${CMAKE_MATCH_2}")
endforeach()

find_program(TENON_CLANG NAMES clang++-19 clang++-20 clang++-18)
if(TENON_CLANG)
  add_test(NAME CompileError.ClangWarnsOfDanglingViews
           COMMAND ${TENON_CLANG} -std=c++20 -fsyntax-only -Xclang -verify
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/dangling.cpp)
  set_tests_properties(CompileError.ClangWarnsOfDanglingViews PROPERTIES LABELS package)
endif()

add_test(NAME CompileError.WithoutExceptions
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -fno-exceptions -xc++
                 -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/tenon/tenon.hpp)
set_tests_properties(CompileError.WithoutExceptions PROPERTIES LABELS package
  PASS_REGULAR_EXPRESSION "error: .*use the C API" FAIL_REGULAR_EXPRESSION "error:.*error:")
