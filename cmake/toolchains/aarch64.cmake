# Builds for 64-bit Arm Linux, and runs the results under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_FIND_ROOT_PATH})

# On an x86 host, qemu lets a load-acquire overtake an earlier store-release, which Arm forbids. That
# takes the order out of seq_cst, so a deque could give one job to two threads. A fence after each
# seq_cst store puts it back. Real processors need none: do not ship what this file builds.
set(CMAKE_CXX_FLAGS_INIT "")
foreach(store IN ITEMS __atomic_store __atomic_store_n)
  # Not in single quotes, which CMake strips from the ends of a value when it reads its cache.
  string(APPEND CMAKE_CXX_FLAGS_INIT " \"-D${store}(to,value,order)=(${store}(to,value,order),"
    "(order)==__ATOMIC_SEQ_CST?__atomic_thread_fence(__ATOMIC_SEQ_CST):void())\"")
endforeach()
