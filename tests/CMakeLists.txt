find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

include_directories(.)
add_compile_definitions(PLUGIN_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/plugins")
string(FIND "${CMAKE_CXX_FLAGS}" -fsanitize sanitizer)
add_compile_definitions(SANITIZED=$<NOT:$<EQUAL:${sanitizer},-1>>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(plugins)

# Compiling GoogleTest's macros takes far longer than running them, so a test program is compiled in
# large units, with little optimisation. Clang's -Og is as slow as -O1, so Clang does not optimise.
function(compile_quickly target)
  target_compile_options(${target} PRIVATE $<IF:$<CXX_COMPILER_ID:GNU>,-Og,-O0>)
  if(CMAKE_CXX_FLAGS MATCHES undefined) # These two checks are slow to compile, and the tests' own code gains little.
    target_compile_options(${target} PRIVATE -fno-sanitize=null,alignment)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
  if(DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE ${CMAKE_UNITY_BUILD_BATCH_SIZE})
  endif()
endfunction()

# The sanitizers' presets optimise nothing, so as to compile soon. Optimising these saves more time in
# the tests than it takes.
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  target_compile_options(tenon_jit PRIVATE -O1)
endif()
if(CMAKE_CXX_FLAGS MATCHES sanitize=thread)
  target_compile_options(tenon_objects PRIVATE -O1)
endif()

# runnable(<result> <target> [<path>])
# Sets `result` to a file that a script can run: the target itself or, in a cross build, a script at
# `path` that runs it in the emulator. The script passes its own name on as the program's.
function(runnable result target)
  set(path $<TARGET_FILE:${target}>)
  if(CMAKE_CROSSCOMPILING)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
    set(script "#!/bin/sh\nexec '${emulator}' -0 \"$0\" '${path}' \"$@\"\n")
    set(path ${CMAKE_CURRENT_BINARY_DIR}/scripts/${target} ${ARGN})
    list(GET path -1 path)
    file(GENERATE OUTPUT ${path} CONTENT "${script}"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endif()
  set(${result} ${path} PARENT_SCOPE)
endfunction()

function(discover_tests target)
  if(CMAKE_CROSSCOMPILING) # A death test runs its program again, by the name that it was given.
    runnable(script ${target})
    set_property(TARGET ${target} APPEND PROPERTY CROSSCOMPILING_EMULATOR -0 ${script})
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp object/*.cpp call/*.cpp dispatch/*.cpp plugin/*.cpp
     reload/*.cpp value/*.cpp jit/*.cpp)
if(CMAKE_CXX_FLAGS MATCHES sanitize=thread) # These tests have only one thread.
  list(FILTER sources EXCLUDE REGEX "/(value/[a-z_]+|jit/(flags|ir|operation|random|signature)_test)[.]cpp$")
endif()
add_executable(tenon_tests ${sources})
target_link_libraries(tenon_tests
  PRIVATE tenon::jit tenon::remote journal GTest::gmock_main rapidcheck Threads::Threads)
compile_quickly(tenon_tests)
add_dependencies(tenon_tests test_plugins tenon_child)
discover_tests(tenon_tests)

file(GLOB sources CONFIGURE_DEPENDS internal/*.cpp)
add_executable(internal_tests ${sources})
target_link_libraries(internal_tests PRIVATE tenon_objects GTest::gmock_main)
compile_quickly(internal_tests)
discover_tests(internal_tests)

# add_program_test(<test name> <source>... [WITHOUT_PLUGINS] [PRINTS <regular expression>])
# WITHOUT_PLUGINS lets the program be built without all the test plugins.
function(add_program_test name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg WITHOUT_PLUGINS PRINTS "")
  cmake_path(GET source STEM target)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND programs/ OUTPUT_VARIABLE others)
  add_executable(${target} programs/${source} ${others})
  target_link_libraries(${target} PRIVATE tenon::tenon)
  if(NOT arg_WITHOUT_PLUGINS)
    add_dependencies(${target} test_plugins)
  endif()
  if(DEFINED arg_PRINTS)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/expect_output "${arg_PRINTS}"
                                  ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${target}>)
  else()
    add_test(NAME ${name} COMMAND ${target})
  endif()
endfunction()

add_program_test(Program.GlobalRuntimeExitsCleanly global_runtime.cpp)
add_program_test(Program.ExitFinishesPluginsAfterTheirObjects exit_order.cpp)
add_test(NAME Program.ExitDoesSoInEitherOrderOfLoading COMMAND exit_order reversed)
add_program_test(Program.HostInC c_host.c)
add_program_test(Program.DispatchInC c_dispatch.c)
add_program_test(Program.HelpersAndCodeInC c_jit.c WITHOUT_PLUGINS)
target_link_libraries(c_jit PRIVATE tenon::jit)
add_program_test(Program.I128FollowsAnyArgument wide_arguments.cpp WITHOUT_PLUGINS)
target_link_libraries(wide_arguments PRIVATE tenon::jit)
add_program_test(Program.ThreadsLoseNoCallInAReload threaded_reload.cpp WITHOUT_PLUGINS)
target_link_libraries(threaded_reload PRIVATE Threads::Threads)
add_dependencies(threaded_reload tally1 tally2)
add_program_test(Program.ExitAbandonsPendingTasks exit_busy.cpp)
add_program_test(Program.PoolStartsLateAndStaysSmall pool_size.cpp)
add_test(NAME Program.PoolFitsOneCore COMMAND pool_size pinned)
add_test(NAME Program.PoolKnowsItsWorkersInAPidNamespace
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/in_pid_namespace
                 ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:pool_size>)
set_tests_properties(Program.PoolKnowsItsWorkersInAPidNamespace PROPERTIES SKIP_RETURN_CODE 77)
add_program_test(Program.ForkedChildIsRefusedAndParentGoesOn forked.cpp)
add_program_test(Program.ChildForkedDuringAReloadCanCallCreateAndUnload forked_in_reload.cpp)
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread") # ThreadSanitizer must be told of each switch.
  add_program_test(Program.CallsInFibresEndInAnyOrder fibres.cpp)
endif()
add_program_test(Program.PluginsLinkedIntoAHost linked.c)
target_link_libraries(linked PRIVATE linked_base linked_middle linked_shapes journal)
add_program_test(Program.KeepsPluginsMappedOnRequest debuggee.c PRINTS "TENON_KEEP_MAPPED is set")
set_tests_properties(Program.KeepsPluginsMappedOnRequest PROPERTIES ENVIRONMENT TENON_KEEP_MAPPED=1)
add_test(NAME Program.GdbShowsSourceLinesAfterAReload
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/gdb_test $<TARGET_FILE:debuggee>
                 ${CMAKE_CURRENT_SOURCE_DIR}/plugins/with_neighbour.c)
set_tests_properties(Program.GdbShowsSourceLinesAfterAReload PROPERTIES SKIP_RETURN_CODE 77)
set(each_runtime "early between late1[+] late2[+] 1 ")
add_program_test(Program.InitialisersRunByPhaseAndOnce phases.cpp phases_in_c.c
                 PRINTS "^main ${each_runtime}${each_runtime}end$")
runnable(digest digest)
add_test(NAME Program.DemoAgreesWithWcAndGzip
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/digest_test ${digest})

runnable(follow follow)
add_test(NAME Program.FollowFiltersAGrowingLog
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/follow_test ${follow}
                 $<TARGET_FILE:follow_match> $<TARGET_FILE:follow_numbered>)
add_test(NAME Dev.RefusesWhatIsTooOld
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/dev_test ${PROJECT_SOURCE_DIR}/dev)
set_tests_properties(Dev.RefusesWhatIsTooOld PROPERTIES LABELS package)

add_subdirectory(conformance)
if(CMAKE_CROSSCOMPILING) # The other folders' scripts run this machine's compilers and tools.
  add_subdirectory(emulated)
  return()
endif()

add_subdirectory(abi)
add_subdirectory(compile_errors)
add_subdirectory(cli)
add_subdirectory(exhaustion)
add_subdirectory(fuzz)
add_subdirectory(headers)
add_subdirectory(libraries)
add_subdirectory(linker)
add_subdirectory(package)
if(TENON_BUILD_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(remote)
add_subdirectory(rv64)
