find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Poco QUIET COMPONENTS Foundation)
find_package(Qt6 QUIET COMPONENTS Core)
find_package(RTTR QUIET CONFIG)
find_package(Boost QUIET CONFIG)
find_package(TBB QUIET CONFIG)
find_package(Protobuf QUIET)
find_package(cereal QUIET CONFIG)
find_library(libdispatch dispatch HINTS ${PROJECT_BINARY_DIR}/libdispatch/lib)
pkg_check_modules(libffi REQUIRED IMPORTED_TARGET libffi)
pkg_check_modules(gobject QUIET IMPORTED_TARGET gobject-2.0)

add_library(bench_native SHARED peers/native.cpp)
add_executable(bench main.cpp harness.cpp objects.cpp reflection.cpp queues.cpp loading.cpp calls.cpp
                     machine.cpp compiling.cpp crowd.cpp footprint.cpp program.cpp python.cpp remote.cpp scale.cpp
                     peers/asio.cpp peers/cereal.cpp peers/gobject.cpp peers/libdispatch.cpp
                     peers/poco.cpp peers/protobuf.cpp peers/qt.cpp peers/tbb.cpp)
target_include_directories(bench PRIVATE .)
target_link_libraries(bench
  PRIVATE tenon::jit tenon::remote bench_native fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libffi
          Threads::Threads ${CMAKE_DL_LIBS})
# Where a loop of two nanoseconds starts would otherwise decide its row.
target_compile_options(bench PRIVATE -falign-loops=64)

foreach(plugin one_type many_types hierarchy record structs helpers service)
  tenon_add_plugin(bench_${plugin} plugins/${plugin}.cpp)
  string(TOUPPER ${plugin} macro)
  target_compile_definitions(bench PRIVATE ${macro}="$<TARGET_FILE:bench_${plugin}>")
  add_dependencies(bench bench_${plugin})
endforeach()

tenon_add_plugin(bench_edited_structs plugins/structs.cpp)
target_compile_definitions(bench_edited_structs PRIVATE EDITED)
target_compile_definitions(bench PRIVATE EDITED_STRUCTS="$<TARGET_FILE:bench_edited_structs>")
add_dependencies(bench bench_edited_structs)

find_program(QEMU qemu-system-riscv64)
target_compile_definitions(bench PRIVATE
  QEMU="${QEMU}"
  COMPILER="${CMAKE_CXX_COMPILER}"
  SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
  TENON_COMMAND="$<TARGET_FILE:tenon_command>"
  MACHINE="${PROJECT_BINARY_DIR}/examples/rv64"
  GUEST_SOURCES="${PROJECT_SOURCE_DIR}/examples/rv64/guests")

if(Poco_FOUND)
  add_library(bench_poco MODULE peers/poco_plugin.cpp)
  target_link_libraries(bench_poco PRIVATE Poco::Foundation)
  target_link_libraries(bench PRIVATE Poco::Foundation)
  target_compile_definitions(bench PRIVATE POCO_PLUGIN="$<TARGET_FILE:bench_poco>")
  add_dependencies(bench bench_poco)

  # clang-tidy sees only what is in the build.
  add_library(bench_poco_tally OBJECT EXCLUDE_FROM_ALL peers/poco_tally.cpp)
  target_compile_definitions(bench_poco_tally PRIVATE VERSION="1.0.0")
endif()

if(gobject_FOUND)
  target_link_libraries(bench PRIVATE PkgConfig::gobject)
  target_compile_definitions(bench PRIVATE HAVE_GOBJECT)
endif()

if(Boost_FOUND)
  target_link_libraries(bench PRIVATE Boost::headers)
  target_compile_definitions(bench PRIVATE HAVE_ASIO)
endif()

if(TBB_FOUND)
  target_link_libraries(bench PRIVATE TBB::tbb)
  target_compile_definitions(bench PRIVATE HAVE_TBB)
endif()

if(cereal_FOUND)
  target_link_libraries(bench PRIVATE cereal::cereal)
  target_compile_definitions(bench PRIVATE HAVE_CEREAL)
endif()

if(TARGET protobuf::libprotobuf-lite AND TARGET protobuf::protoc)
  # protoc runs now, because clang-tidy needs the header and runs without a build.
  set(schema ${CMAKE_CURRENT_SOURCE_DIR}/peers/reading.proto)
  set(wire ${CMAKE_CURRENT_BINARY_DIR}/wire-${Protobuf_VERSION})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  if(${schema} IS_NEWER_THAN ${wire}/reading.pb.cc)
    file(MAKE_DIRECTORY ${wire})
    execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=${wire} reading.proto
                    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/peers COMMAND_ERROR_IS_FATAL ANY)
  endif()
  # Generated code is exempt from warnings and from clang-tidy.
  add_library(bench_wire OBJECT ${wire}/reading.pb.cc)
  set_target_properties(bench_wire PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(bench_wire PRIVATE -w)
  target_include_directories(bench_wire SYSTEM INTERFACE ${wire})
  target_link_libraries(bench_wire PUBLIC protobuf::libprotobuf-lite)
  target_link_libraries(bench PRIVATE bench_wire)
  target_compile_definitions(bench PRIVATE HAVE_PROTOBUF)
endif()

add_subdirectory(python)

tenon_add_schema(bench_schema peers/sums.capnp)
add_executable(bench_capnp peers/capnp.cpp)
target_include_directories(bench_capnp PRIVATE .)
target_link_libraries(bench_capnp PRIVATE bench_schema)
add_dependencies(bench bench_capnp tenon_child)
target_compile_definitions(bench PRIVATE CAPNP_PEER="$<TARGET_FILE:bench_capnp>"
  GRPC_PEER="$<$<TARGET_EXISTS:bench_grpc>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_grpc>")

pkg_check_modules(grpc QUIET IMPORTED_TARGET grpc++ protobuf)
find_program(TENON_GRPC_PLUGIN grpc_cpp_plugin)
if(grpc_FOUND AND TENON_GRPC_PLUGIN AND TARGET protobuf::protoc)
  set(stubs ${CMAKE_CURRENT_BINARY_DIR}/grpc-${Protobuf_VERSION})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS peers/sums.proto)
  if(${CMAKE_CURRENT_SOURCE_DIR}/peers/sums.proto IS_NEWER_THAN ${stubs}/sums.pb.cc)
    file(MAKE_DIRECTORY ${stubs})
    execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=${stubs} --grpc_out=${stubs}
                            --plugin=protoc-gen-grpc=${TENON_GRPC_PLUGIN} sums.proto
                    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/peers COMMAND_ERROR_IS_FATAL ANY)
  endif()
  add_library(bench_stubs OBJECT ${stubs}/sums.pb.cc ${stubs}/sums.grpc.pb.cc)
  set_target_properties(bench_stubs PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON)
  target_compile_options(bench_stubs PRIVATE -w)
  target_include_directories(bench_stubs SYSTEM PUBLIC ${stubs})
  target_link_libraries(bench_stubs PUBLIC PkgConfig::grpc)
  add_executable(bench_grpc peers/grpc.cpp)
  target_include_directories(bench_grpc PRIVATE .)
  target_link_libraries(bench_grpc PRIVATE bench_stubs)
  add_dependencies(bench bench_grpc)
endif()

if(libdispatch)
  cmake_path(GET libdispatch PARENT_PATH directory)
  target_include_directories(bench SYSTEM PRIVATE ${directory}/../include)
  target_link_libraries(bench PRIVATE ${libdispatch})
  target_compile_definitions(bench PRIVATE HAVE_LIBDISPATCH)
endif()

if(Qt6_FOUND)
  qt6_wrap_cpp(generated peers/qt_types.hpp)
  add_library(bench_moc OBJECT ${generated})
  set_target_properties(bench_moc PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(bench_moc PUBLIC Qt6::Core)
  target_link_libraries(bench PRIVATE bench_moc)
  target_compile_definitions(bench PRIVATE HAVE_QT QT_NO_KEYWORDS)

  qt6_wrap_cpp(generated_plugin peers/qt_plugin.hpp)
  add_library(bench_qt MODULE ${generated_plugin})
  set_target_properties(bench_qt PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(bench_qt PRIVATE Qt6::Core)
  target_compile_definitions(bench PRIVATE QT_PLUGIN_PATH="$<TARGET_FILE:bench_qt>")
  add_dependencies(bench bench_qt)
endif()

# Clang cannot read RTTR's headers as C++20.
add_library(bench_rttr OBJECT peers/rttr.cpp)
set_target_properties(bench_rttr PROPERTIES CXX_STANDARD 17)
target_include_directories(bench_rttr PRIVATE .)
target_compile_options(bench_rttr PRIVATE -falign-loops=64)
target_link_libraries(bench PRIVATE bench_rttr)
if(RTTR_FOUND)
  target_link_libraries(bench_rttr PUBLIC RTTR::Core)
  target_compile_definitions(bench_rttr PRIVATE HAVE_RTTR)
endif()
