find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# The package is put together in the build directory, so PYTHONPATH=<build>/python finds it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tenon)
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS tenon/*.py tenon/*.pyi tenon/py.typed)
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC)
endforeach()

# The module uses only the stable ABI of Python 3.11, so one build serves every later version.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(tenon_python MODULE ${sources})
target_link_libraries(tenon_python PRIVATE tenon_remote Python::Module)
target_compile_definitions(tenon_python PRIVATE Py_LIMITED_API=0x030b0000)
target_compile_options(tenon_python PRIVATE -fno-plt)
target_link_options(tenon_python PRIVATE LINKER:-z,nodelete)
add_dependencies(tenon_python tenon_child)
set_target_properties(tenon_python PROPERTIES
  PREFIX ""
  OUTPUT_NAME _native
  SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/lib
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# A wheel cannot hold symbolic links, so each library's file is named by its soname.
if(SKBUILD)
  set_target_properties(tenon tenon_remote PROPERTIES VERSION 1)
  install(TARGETS tenon_python LIBRARY DESTINATION tenon)
  install(TARGETS tenon tenon_remote LIBRARY DESTINATION tenon/lib NAMELINK_SKIP)
  install(TARGETS tenon_child RUNTIME DESTINATION tenon/lib/tenon)
endif()
