add_test(NAME Headers.IncludesFollowTheLayers
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
add_test(NAME Headers.TheCheckOfLayersFindsMistakes COMMAND Python3::Interpreter -B -m unittest layers_test
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Headers.IncludesFollowTheLayers Headers.TheCheckOfLayersFindsMistakes
                     PROPERTIES LABELS package)

function(add_header_test name)
  add_test(NAME Headers.CompileAlone.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/alone ${ARGN})
  set_tests_properties(Headers.CompileAlone.${name} PROPERTIES LABELS package SKIP_RETURN_CODE 77)
endfunction()

add_header_test(C h ${CMAKE_C_COMPILER} -xc -std=c11 -Wstrict-prototypes)
add_header_test(CAsCxx h ${CMAKE_CXX_COMPILER} -xc++ -std=c++20)
add_header_test(CWithClang h clang-19 -xc -std=c11 -Wstrict-prototypes)
# Each header takes a second, so one standard library has to do. libc++ can be told to include no more
# than it must, and so shows best what a header has forgotten.
find_program(TENON_CLANG_19 clang++-19)
if(TENON_CLANG_19)
  add_header_test(Cxx hpp clang-19 -xc++ -std=c++20 -stdlib=libc++ -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES)
else()
  add_header_test(Cxx hpp ${CMAKE_CXX_COMPILER} -xc++ -std=c++20)
endif()
