# tenon_add_plugin(<target> [STATIC] <source>...)
#
# Makes lib<target>.so, a plugin that can be unmapped. With STATIC it makes a target for a host to
# link instead, which puts the plugin in the catalogue of each of its runtimes.
function(tenon_add_plugin target)
  if(ARGV1 STREQUAL "STATIC")
    list(POP_FRONT ARGN)
    string(MAKE_C_IDENTIFIER tn_module_${target} module)
    add_library(${target} OBJECT ${ARGN})
    target_link_libraries(${target} PUBLIC tenon::tenon)
    target_compile_definitions(${target} PRIVATE TN_STATIC_PLUGIN=${module})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    return()
  endif()

  set(version_script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE tenon::tenon)
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS ${version_script})
  target_link_options(${target} PRIVATE
    # It exports only what its own code asks to, and nothing of static libraries or of the C++ library.
    LINKER:--version-script=${version_script} LINKER:--exclude-libs=ALL
    # Its statics then outlive the host's globals, which may hold its objects during exit.
    LINKER:--wrap=__cxa_atexit)

  # Some of libc++'s exception functions have the names of libstdc++'s, which the process has loaded
  # first. Mixing the two breaks std::exception_ptr, so such a plugin brings its own.
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CXX IN_LIST languages AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(_LIBCPP_VERSION version TENON_USES_LIBCXX)
    if(TENON_USES_LIBCXX)
      target_link_options(${target} PRIVATE $<$<LINK_LANGUAGE:CXX>:-static-libstdc++>)
    endif()
  endif()
endfunction()
