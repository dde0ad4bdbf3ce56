# Cross-compiles for AArch64 Linux with Debian's toolchain, and runs the results under qemu-user.
# TENON_ARM_ROOT names the directory into which .ci/arm has unpacked Debian's arm64 libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${TENON_ARM_ROOT})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENON_ARM_ROOT)

set(CMAKE_FIND_ROOT_PATH ${TENON_ARM_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(arm_libraries ${TENON_ARM_ROOT}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${TENON_ARM_ROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${arm_libraries}/pkgconfig)
foreach(language C CXX)
  set(CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES
      ${TENON_ARM_ROOT}/usr/include/aarch64-linux-gnu ${TENON_ARM_ROOT}/usr/include)
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -Wl,-rpath-link,${arm_libraries})
endforeach()
