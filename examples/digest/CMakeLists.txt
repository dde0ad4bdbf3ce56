find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)

add_executable(digest host.cpp)
target_link_libraries(digest PRIVATE tenon::tenon ZLIB::ZLIB Threads::Threads)

foreach(version bytewise blockwise)
  tenon_add_plugin(digest_${version} ${version}.cpp)
  target_link_libraries(digest_${version} PRIVATE ZLIB::ZLIB)
  string(TOUPPER ${version} macro)
  target_compile_definitions(digest PRIVATE ${macro}="$<TARGET_FILE:digest_${version}>")
  add_dependencies(digest digest_${version})
endforeach()
