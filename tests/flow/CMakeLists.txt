# The promises of frames, timers, pipes, graphs, coroutines, scan, sort and per-thread data.
takt_add_test(flow_test LIBRARIES takt_contract_support SOURCES
  algorithm_test.cpp
  coroutine_test.cpp
  frame_test.cpp
  graph_test.cpp
  lifecycle_test.cpp
  per_thread_test.cpp
  pipe_test.cpp
  proxy_test.cpp
  result_test.cpp
  timer_test.cpp)

# It reads /proc, where an emulator shows threads of its own.
if(LINUX AND NOT CMAKE_CROSSCOMPILING AND NOT TAKT_OS STREQUAL "posix")
  target_sources(flow_test PRIVATE idle_linux_test.cpp)
endif()

takt_add_seeded_run(flow_test)
takt_add_many_cpus_run(flow_test)

takt_add_test(flow_ending_test LIBRARIES takt_contract_support SOURCES
  cancelled_coroutine_test.cpp
  self_ownership_test.cpp)
takt_add_seeded_run(flow_ending_test)
takt_add_many_cpus_run(flow_ending_test)
