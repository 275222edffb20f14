# Random programs, which scripts/soak runs for longer, and faults that the system can cause.
add_library(takt_random_program STATIC actor.cpp ledger.cpp random_program.cpp)
target_include_directories(takt_random_program PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(takt_random_program PRIVATE takt_test_support)
if(TARGET takt::placement)
  target_sources(takt_random_program PRIVATE pinning.cpp)
  target_link_libraries(takt_random_program PRIVATE takt::placement)
else()
  target_sources(takt_random_program PRIVATE no_pinning.cpp)
endif()
takt_strict_warnings(takt_random_program)
takt_unify(takt_random_program)

add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE takt_random_program)
takt_strict_warnings(soak)

takt_add_test(stress_test LIBRARIES takt_random_program takt_test_support SOURCES
  memory_fault_test.cpp
  random_program_test.cpp)
takt_add_many_cpus_run(stress_test)

if(LINUX AND NOT CMAKE_CROSSCOMPILING)
  target_sources(stress_test PRIVATE signal_linux_test.cpp)
  # The linker can redirect only the calls that it links itself.
  if(NOT BUILD_SHARED_LIBS)
    target_sources(stress_test PRIVATE thread_fault_linux_test.cpp)
    target_link_options(stress_test PRIVATE LINKER:--wrap=pthread_create)
  endif()
endif()

# A sanitizer or an emulator would multiply its gigabyte, or its seconds.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize" AND NOT CMAKE_CROSSCOMPILING)
  target_sources(stress_test PRIVATE backlog_test.cpp)
endif()
