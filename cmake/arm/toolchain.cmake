# Cross-compiles for aarch64 Linux, with what `./dev --arm` puts into .env-arm.

cmake_path(SET environment NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../.env-arm)
set(debian ${environment}/debian/usr)
set(sysroot ${environment}/aarch64-conda-linux-gnu/sysroot)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER ${environment}/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_PREFIX_PATH ${environment}/aarch64 ${debian} ${environment})
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
set(CMAKE_MAKE_PROGRAM ${environment}/bin/ninja CACHE FILEPATH "")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    -Wl,-rpath-link,${environment}/aarch64/lib:${debian}/lib/aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR ${debian}/bin/qemu-aarch64-static -L ${sysroot})

set(ESPALIER_OTHER_LICENSES ${debian}/share/doc/libtbb12 ${debian}/share/doc/libxxhash0)
