add_test_plugin(needs_neighbour node.c NAME="needs_neighbour" VERSION="1" PARENT="tenon.Object"
                NEEDS="with_neighbour" RANGE="")
foreach(version 1 2)
  add_test_plugin(serial_reader${version} serial_reader.cpp VERSION=${version})
endforeach()
set_target_properties(serial_reader1 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
