add_executable(follow host.cpp)
target_link_libraries(follow PRIVATE tenon::tenon)

foreach(filter match numbered)
  tenon_add_plugin(follow_${filter} ${filter}.cpp)
  add_dependencies(follow follow_${filter})
endforeach()
