find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
include_directories(.)
configure_file(virt.toml virt.toml COPYONLY)

tenon_add_plugin(rv64_machine machine/machine.cpp machine/devices.cpp machine/image.cpp)
tenon_add_plugin(rv64_cpu cpu/cpu.cpp cpu/translator.cpp cpu/block.cpp cpu/arithmetic.cpp
                 cpu/compressed.cpp cpu/csr.cpp cpu/memory.cpp cpu/traps.cpp)
tenon_add_plugin(rv64_uart uart.cpp)
tenon_add_plugin(rv64_timer timer.cpp)
target_link_libraries(rv64_machine PRIVATE PkgConfig::libelf)
target_link_libraries(rv64_cpu PRIVATE tenon::jit)
foreach(name machine cpu uart timer)
  set_target_properties(rv64_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD ON)
endforeach()

find_program(RISCV_GCC riscv64-unknown-elf-gcc)
if(NOT RISCV_GCC)
  return()
endif()
set(guests ${CMAKE_CURRENT_SOURCE_DIR}/guests)
foreach(name compute helpers timer ticks)
  add_custom_command(OUTPUT ${name}.elf
    COMMAND ${RISCV_GCC} -march=rv64imac_zicsr -mabi=lp64 -mcmodel=medany -std=gnu11 -O2 -Wall -Wextra
            -ffreestanding -fno-tree-loop-distribute-patterns -nostdlib -static -s
            -T ${guests}/link.ld ${guests}/start.S ${guests}/${name}.c -o ${name}.elf
    DEPENDS guests/${name}.c guests/board.h guests/start.S guests/link.ld)
  list(APPEND images ${name}.elf)
endforeach()
add_custom_target(rv64_guests ALL DEPENDS ${images})
