option(TAKT_BUILD_FUZZER "Build the libFuzzer program for the parsers, which needs clang" OFF)

add_test(NAME hwloc_versions COMMAND ${CMAKE_COMMAND}
  -DMODULES=${PROJECT_SOURCE_DIR}/cmake -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/hwloc_versions
  -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/hwloc_versions.cmake)

if(NOT TARGET takt::placement)
  return()
endif()

# The public interface, on the real scheduler and the real OS.
if(TAKT_OS STREQUAL "linux")
  set(sources live_test.cpp kernel_linux_test.cpp masks_linux.cpp)
elseif(TAKT_OS STREQUAL "windows")
  set(sources live_test.cpp masks_windows.cpp)
else()
  set(sources unsupported_test.cpp)
endif()
takt_add_test(placement_live_tests SOURCES ${sources} LIBRARIES takt::placement takt_test_support)

# The insides, on made-up machines. A DLL hides them, and its objects suit no program.
if(WIN32 AND BUILD_SHARED_LIBS)
  return()
endif()
set(made_up fake_machine.cpp fuzz_target.cpp $<TARGET_OBJECTS:takt_placement>)
if(NOT TAKT_OS STREQUAL "windows")
  list(APPEND made_up ${PROJECT_SOURCE_DIR}/src/placement/os/processor_groups.cpp)
endif()
takt_add_test(placement_tests NO_PCH
  SOURCES commands_test.cpp cpu_set_test.cpp fuzz_test.cpp isolation_test.cpp policy_test.cpp
          processor_groups_test.cpp topology_test.cpp ${made_up}
  LIBRARIES Hwloc::hwloc takt_test_support)
if(TAKT_OS STREQUAL "linux")
  target_sources(placement_tests PRIVATE cpuset_linux_test.cpp)
endif()
target_include_directories(placement_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(placement_tests PRIVATE
  TAKT_RECORDINGS="${PROJECT_SOURCE_DIR}/../shared/topologies")

if(TAKT_BUILD_FUZZER)
  add_executable(placement_fuzzer ${made_up})
  target_include_directories(placement_fuzzer PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(placement_fuzzer PRIVATE takt::takt Hwloc::hwloc -fsanitize=fuzzer)
endif()
