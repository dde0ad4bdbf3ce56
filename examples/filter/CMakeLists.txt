cmake_minimum_required(VERSION 3.25)
project(filter CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(tenon REQUIRED)
endif()
tenon_add_plugin(filter filter.cpp)
