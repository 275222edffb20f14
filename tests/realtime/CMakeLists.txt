# The promises of docs/realtime.md. The rtsan stage builds and runs callback_test alone.
add_library(takt_realtime_support STATIC studio.cpp)
target_link_libraries(takt_realtime_support PUBLIC takt_test_support)
takt_strict_warnings(takt_realtime_support)

takt_add_test(callback_test LIBRARIES takt_realtime_support SOURCES callback_test.cpp)
takt_add_test(realtime_test LIBRARIES takt_realtime_support SOURCES scheduler_test.cpp)

# These use signals, system call filters and /proc, which an emulator does not pass on.
if(TAKT_OS STREQUAL "linux" AND NOT CMAKE_CROSSCOMPILING)
  target_sources(realtime_test PRIVATE
    preemption_linux_test.cpp priority_linux_test.cpp system_call_linux_test.cpp)
endif()
