# The plugin that every kind of value crosses into, for another toolchain to build.
cmake_minimum_required(VERSION 3.25)
project(mixed CXX)

find_package(tenon REQUIRED)
tenon_add_plugin(echo ../../plugins/echo.cpp)
