# The promises of the public interface, one topic a file, each at several worker counts.
add_library(takt_contract_support STATIC contract.cpp waiters.cpp)
target_link_libraries(takt_contract_support PUBLIC takt_test_support PRIVATE GTest::gmock)
takt_strict_warnings(takt_contract_support)
target_precompile_headers(takt_contract_support REUSE_FROM takt_test_pch)

takt_add_test(contract_test LIBRARIES takt_contract_support SHARDS 2 SOURCES
  cancel_test.cpp
  dependency_test.cpp
  failure_test.cpp
  fork_join_test.cpp
  launch_test.cpp
  lending_test.cpp
  loop_test.cpp
  misuse_test.cpp
  named_queue_test.cpp
  named_thread_test.cpp
  priority_test.cpp
  scale_test.cpp
  shutdown_test.cpp
  standby_test.cpp
  two_schedulers_test.cpp
  wait_cycles_test.cpp
  wait_needs_test.cpp
  wait_queues_test.cpp
  wait_stack_test.cpp
  wait_test.cpp
  wake_test.cpp
  workers_test.cpp)

# An emulator neither passes on the limits that these tests set, nor is Linux to them.
if(LINUX AND NOT CMAKE_CROSSCOMPILING AND NOT TAKT_OS STREQUAL "posix")
  target_sources(contract_test PRIVATE linux_test.cpp)
  takt_add_test(migration_test LIBRARIES takt_contract_support SOURCES migration_linux_test.cpp)
endif()

# A sanitizer has an operator new of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  takt_add_test(allocation_test LIBRARIES takt_contract_support SOURCES allocation_test.cpp)
endif()

takt_add_seeded_run(contract_test)
takt_add_many_cpus_run(contract_test)

takt_add_test(ending_test LIBRARIES takt_contract_support SOURCES
  late_work_test.cpp
  named_lifetime_test.cpp)
takt_add_seeded_run(ending_test)
takt_add_many_cpus_run(ending_test)

# A death test starts its program again, which an emulator cannot do.
if(NOT CMAKE_CROSSCOMPILING)
  takt_add_test(exit_test LIBRARIES takt_contract_support SOURCES exit_test.cpp NO_PCH)
  if(LINUX AND NOT TAKT_OS STREQUAL "posix")
    target_compile_definitions(exit_test PRIVATE TAKT_TEST_LINUX_BACK_END)
  endif()
endif()

takt_add_test(memory_test LIBRARIES takt_contract_support SOURCES memory_test.cpp)
