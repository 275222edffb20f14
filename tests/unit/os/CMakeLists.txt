takt_add_test(os_tests INTERNAL
  SOURCES address_wait_test.cpp posix_priority_test.cpp processor_groups_test.cpp thread_test.cpp
  LIBRARIES takt_test_support)

if(TAKT_OS STREQUAL "linux")
  target_sources(os_tests PRIVATE cgroup_test.cpp linux_test.cpp)
  # An emulator has threads of its own, and does not pass on limits.
  if(NOT CMAKE_CROSSCOMPILING)
    takt_add_test(linux_priority_tests INTERNAL
      SOURCES linux_priority_test.cpp
      LIBRARIES takt_test_support)
  endif()
elseif(TAKT_OS STREQUAL "windows")
  target_sources(os_tests PRIVATE windows_test.cpp)
endif()
