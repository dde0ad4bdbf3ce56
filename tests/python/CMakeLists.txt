find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(conformance_python MODULE ../conformance/host_python.c ../conformance/suite.c)
add_custom_target(python_test_plugins DEPENDS conformance_python meter_c meter_cpp echo throwing_initialiser)
foreach(plugin mirror lab1 lab2)
  string(REGEX MATCH "([a-z]+)([0-9]?)" ignored ${plugin})
  tenon_add_plugin(${plugin} ${CMAKE_MATCH_1}.cpp)
  target_compile_definitions(${plugin} PRIVATE VERSION=${CMAKE_MATCH_2})
  target_compile_options(${plugin} PRIVATE -O0)
  add_dependencies(python_test_plugins ${plugin})
endforeach()

# A sanitizer must be linked into the program, so the tests then use an interpreter of their own.
set(interpreter ${Python_EXECUTABLE})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 PYTHONDEVMODE=1
                TENON_TESTS=${PROJECT_BINARY_DIR}/tests)
set(subjects conformance objects values round_trip callbacks implement queues threads processes exit)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=")
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Embed)
  add_executable(sanitized_python interpreter.cpp)
  target_link_libraries(sanitized_python PRIVATE Python::Python)
  set(interpreter $<TARGET_FILE:sanitized_python>)
  list(APPEND environment PYTHONMALLOC=malloc)
else()
  list(APPEND subjects stress tools)
endif()

foreach(subject IN LISTS subjects)
  add_test(NAME Python.${subject}
           COMMAND ${interpreter} -m pytest -q -p no:cacheprovider -p tenon.pytest_plugin
                   ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties(Python.${subject} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
