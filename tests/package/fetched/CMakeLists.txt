cmake_minimum_required(VERSION 3.25)
project(fetched CXX)

include(FetchContent)
FetchContent_Declare(tenon GIT_REPOSITORY ${TENON_URL} GIT_TAG main OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(tenon)
add_subdirectory(../contract contract)
