find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(Poco QUIET COMPONENTS Foundation)

tenon_add_plugin(bench_one plugins/one_type.cpp)
tenon_add_plugin(bench_many plugins/many_types.cpp)
add_library(bench_native SHARED peers/native.cpp)

add_executable(bench main.cpp harness.cpp objects.cpp loading.cpp peers/poco.cpp)
target_include_directories(bench PRIVATE .)
target_link_libraries(bench
  PRIVATE tenon::tenon bench_native nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(bench PRIVATE
  ONE_TYPE="$<TARGET_FILE:bench_one>" MANY_TYPES="$<TARGET_FILE:bench_many>")
# Where a loop of two nanoseconds starts would otherwise decide its row.
target_compile_options(bench PRIVATE -falign-loops=64)
add_dependencies(bench bench_one bench_many)

if(Poco_FOUND)
  add_library(bench_poco MODULE peers/poco_plugin.cpp)
  target_link_libraries(bench_poco PRIVATE Poco::Foundation)
  target_link_libraries(bench PRIVATE Poco::Foundation)
  target_compile_definitions(bench PRIVATE POCO_PLUGIN="$<TARGET_FILE:bench_poco>")
  add_dependencies(bench bench_poco)
endif()
