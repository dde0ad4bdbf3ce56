include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tenon)
write_basic_package_version_file(tenon-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tenon EXPORT tenon-targets)
if(TENON_BUILD_JIT)
  install(TARGETS tenon_jit EXPORT tenon-targets)
endif()
install(DIRECTORY include/tenon TYPE INCLUDE)
install(EXPORT tenon-targets NAMESPACE tenon:: DESTINATION ${package_dir})
install(FILES cmake/tenon-config.cmake cmake/tenon-plugin.cmake cmake/plugin.map
              ${PROJECT_BINARY_DIR}/tenon-config-version.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
