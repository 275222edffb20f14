# Statistics, the wait report, the recorder, and seeded schedules.
if(NOT TAKT_PROBES)
  takt_add_test(inspect_test LIBRARIES takt_contract_support SOURCES
    no_probes_test.cpp
    wait_report_test.cpp)
  return()
endif()

takt_add_test(inspect_test LIBRARIES takt_contract_support SOURCES
  commands_test.cpp
  critical_path_test.cpp
  late_frame_test.cpp
  names_test.cpp
  observer_test.cpp
  recorder_test.cpp
  shuffle_test.cpp
  stats_test.cpp
  wait_report_test.cpp)

if(LINUX AND NOT CMAKE_CROSSCOMPILING AND NOT TAKT_OS STREQUAL "posix")
  target_sources(inspect_test PRIVATE off_cpu_linux_test.cpp)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(nlohmann_json CONFIG QUIET)
  if(nlohmann_json_FOUND)
    target_sources(inspect_test PRIVATE trace_test.cpp)
    target_link_libraries(inspect_test PRIVATE nlohmann_json::nlohmann_json)
  else()
    message(STATUS "takt: nlohmann-json was not found, so the tests of traces are left out")
  endif()
endif()
