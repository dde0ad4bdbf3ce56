cmake_minimum_required(VERSION 3.25)
project(contract CXX)

find_package(tenon REQUIRED)

foreach(version 1 2)
  tenon_add_plugin(tally${version} tally.cpp)
  target_compile_definitions(tally${version} PRIVATE VERSION="${version}.0.0")
endforeach()

foreach(program host queues)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE tenon::tenon)
endforeach()
