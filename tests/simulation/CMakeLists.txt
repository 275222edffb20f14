# Like the models, the simulation needs Linux, and the instrumentation of ThreadSanitizer to itself.
find_package(CLI11 CONFIG QUIET)
if(NOT CLI11_FOUND OR NOT LINUX OR CMAKE_CROSSCOMPILING OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8
   OR CMAKE_CXX_FLAGS MATCHES "-fsanitize|-fno-exceptions|-fno-rtti")
  message(STATUS "takt: the simulation is left out")
  return()
endif()

add_library(takt_simulation_settings INTERFACE)
target_compile_features(takt_simulation_settings INTERFACE cxx_std_20)
target_include_directories(takt_simulation_settings INTERFACE
  shim . .. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/bench)
# Fortified jumps refuse to cross to another fiber's stack. The machine needs low, fixed addresses.
target_compile_options(takt_simulation_settings INTERFACE -U_FORTIFY_SOURCE -fno-pie)
target_link_options(takt_simulation_settings INTERFACE -no-pie)

# takt_add_simulation_part(<name> <option> <source>...): compiled as one unit.
function(takt_add_simulation_part name options)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE takt_simulation_settings)
  target_compile_options(${name} PRIVATE ${options})
  takt_strict_warnings(${name})
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  target_link_libraries(takt_simulation_parts INTERFACE $<TARGET_OBJECTS:${name}>)
  add_dependencies(takt_simulation_parts ${name})
endfunction()
add_library(takt_simulation_parts INTERFACE)
target_link_libraries(takt_simulation_parts INTERFACE takt_simulation_settings)

set(seen_by_machine -O1 -g1 -fsanitize=thread
  $<$<CXX_COMPILER_ID:GNU>:--param=tsan-instrument-func-entry-exit=0>)
get_target_property(core takt SOURCES)
list(FILTER core EXCLUDE REGEX "/src/(os|inspect|recorder|console|c)/")
takt_add_simulation_part(takt_simulated_core "${seen_by_machine}"
  ${core} ${PROJECT_SOURCE_DIR}/src/os/migration.cpp)
set_target_properties(takt_simulated_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
takt_add_simulation_part(takt_simulated_workloads "${seen_by_machine}"
  workloads/frames.cpp workloads/jolt.cpp workloads/latency.cpp workloads/tasks.cpp
  workloads/workloads.cpp)

takt_add_simulation_part(takt_simulation_machine -O2
  machine/fiber_linux.cpp machine/hooks.cpp machine/memory_linux.cpp machine/os_linux.cpp
  machine/threads.cpp experiment_linux.cpp site_name_linux.cpp ../support/inert_os.cpp)
target_compile_definitions(takt_simulation_machine PRIVATE TAKT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(takt_simulation main.cpp)
target_link_libraries(takt_simulation PRIVATE takt_simulation_parts CLI11::CLI11)
takt_strict_warnings(takt_simulation)

add_executable(simulation_test machine_test.cpp scaling_test.cpp)
target_link_libraries(simulation_test PRIVATE takt_simulation_parts GTest::gmock GTest::gtest_main)
takt_strict_warnings(simulation_test)
takt_unify(simulation_test)
add_test(NAME simulation_test COMMAND simulation_test)
set_tests_properties(simulation_test PROPERTIES TIMEOUT 300)
