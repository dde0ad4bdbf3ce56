find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

# Each templates/LANGUAGE/FILE.in becomes an entry of the table in new.cpp.
file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} templates/*/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
foreach(template IN LISTS templates)
  file(READ ${template} text)
  string(REGEX REPLACE "templates/(.*)/(.*)[.]in" "\"\\1\", \"\\2\"" names ${template})
  string(APPEND table "{${names}, R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT templates.inc CONTENT "@table@" @ONLY)

# The command compiles its own copy of a few small modules of base/, and reaches libtenon only
# through the public API.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/child[.]cpp$")
add_executable(tenon_command ${sources} ../base/failure.cpp ../base/fork.cpp ../base/futex.cpp
               ../base/suggest.cpp)
add_executable(tenon::command ALIAS tenon_command)
add_dependencies(tenon_command tenon_child)
target_include_directories(tenon_command PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tenon_command
  PRIVATE TENON_PUBLIC_API_ONLY TENON_VERSION="${PROJECT_VERSION}")
target_link_libraries(tenon_command PRIVATE tenon_remote fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json
                      tomlplusplus::tomlplusplus PkgConfig::libedit)

# The command has no hot code, so optimise less to compile its libraries' large headers sooner.
target_compile_options(tenon_command PRIVATE $<$<CONFIG:Release>:-O1>)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tenon_command PROPERTIES
  OUTPUT_NAME tenon
  EXPORT_NAME command
  INSTALL_RPATH $ORIGIN/${libraries}
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)

add_custom_command(TARGET tenon_command POST_BUILD BYPRODUCTS tenon.1
                   COMMAND tenon_command --manual > tenon.1)
