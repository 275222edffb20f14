# Builds for TAKT_ZIG_TARGET with zig, which brings clang, libc++ and each system's C headers. For
# another OS than this one, also set CMAKE_SYSTEM_NAME.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TAKT_ZIG_TARGET)

cmake_path(SET zig NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../scripts/zig)
# Unless told otherwise, zig adds debug information and UndefinedBehaviorSanitizer, and spends over
# a minute on building a static musl.
set(zig_flags -target ${TAKT_ZIG_TARGET} -g0 -fno-sanitize=undefined -dynamic)
set(CMAKE_C_COMPILER ${zig} cc ${zig_flags})
set(CMAKE_CXX_COMPILER ${zig} c++ ${zig_flags})
