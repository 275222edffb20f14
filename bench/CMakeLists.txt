# One executable for each contestant, all on one library of workloads. scripts/bench races them.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "takt: the benchmark runs only on Linux")
  return()
endif()
find_package(CLI11 CONFIG QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "takt: the benchmark needs CLI11, which was not found")
  return()
endif()
find_package(Threads REQUIRED)

add_library(takt_bench_workloads STATIC
  harness/contest.cpp harness/rival_linux.cpp harness/system_linux.cpp harness/timing.cpp harness/work.cpp
  workloads/audio.cpp
  workloads/algorithms.cpp workloads/commands.cpp workloads/engine.cpp workloads/flood.cpp
  workloads/frames.cpp workloads/graphs.cpp workloads/in_task.cpp workloads/latency.cpp
  workloads/loops.cpp workloads/recursion.cpp workloads/surprises.cpp workloads/systems.cpp
  workloads/tasks.cpp)
target_compile_features(takt_bench_workloads PUBLIC cxx_std_20)
target_include_directories(takt_bench_workloads PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(takt_bench_workloads PUBLIC Threads::Threads PRIVATE CLI11::CLI11)
# A kernel's speed must not depend on where a contestant's linker puts it.
target_compile_options(takt_bench_workloads PRIVATE -falign-functions=64 -falign-loops=32)
set_target_properties(takt_bench_workloads PROPERTIES
  INTERPROCEDURAL_OPTIMIZATION OFF POSITION_INDEPENDENT_CODE ON)
# Optimising the command-line parser takes longer than compiling all the rest.
set_source_files_properties(harness/contest.cpp PROPERTIES COMPILE_OPTIONS -O0)
takt_strict_warnings(takt_bench_workloads)

if(NOT TARGET takt_crowd)
  add_subdirectory(../examples/crowd/simulation crowd EXCLUDE_FROM_ALL)
endif()
add_library(takt_bench_crowd STATIC workloads/crowd.cpp)
target_link_libraries(takt_bench_crowd PUBLIC takt_bench_workloads takt_crowd)
takt_strict_warnings(takt_bench_crowd)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/compiler.txt
  "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# Every contestant, and takt's alone.
add_custom_target(takt_bench)
add_custom_target(takt_bench_own)

# Adds the executable bench-<name>. Only those marked ALWAYS are part of an ordinary build.
function(takt_add_contestant name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALWAYS" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND contestants/)
  add_executable(bench-${name} ${arg_SOURCES})
  target_link_libraries(bench-${name} PRIVATE takt_bench_workloads ${arg_LIBRARIES})
  takt_strict_warnings(bench-${name})
  add_dependencies(takt_bench bench-${name})
  if(name MATCHES "^takt")
    add_dependencies(takt_bench_own bench-${name})
  endif()
  if(NOT arg_ALWAYS)
    set_target_properties(bench-${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  elseif(TAKT_BUILD_TESTS)
    add_test(NAME Benchmark.GivesRightResults/${name} COMMAND bench-${name} --smoke --threads 3)
    set_tests_properties(Benchmark.GivesRightResults/${name} PROPERTIES TIMEOUT 120)
  endif()
endfunction()

add_library(takt_bench_entries STATIC
  contestants/takt/audio.cpp contestants/takt/frames.cpp contestants/takt/games.cpp
  contestants/takt/from_c.cpp contestants/takt/streaming.cpp contestants/takt/tasks.cpp)
target_link_libraries(takt_bench_entries PUBLIC takt::takt takt_bench_crowd)
takt_strict_warnings(takt_bench_entries)
if(TARGET takt::placement)
  target_link_libraries(takt_bench_entries PRIVATE takt::placement)
  target_compile_definitions(takt_bench_entries PRIVATE TAKT_BENCH_PLACEMENT)
endif()
takt_add_contestant(takt ALWAYS SOURCES takt/main.cpp LIBRARIES takt_bench_entries)
takt_add_contestant(takt-steady ALWAYS SOURCES takt/steady.cpp LIBRARIES takt::takt)

# Debian's Python comes first, as in scripts/bench.
find_program(TAKT_BENCH_PYTHON python3 HINTS /usr/bin)
if(TAKT_BUILD_TESTS AND TAKT_BENCH_PYTHON AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME Benchmark.ReportsScaling
    COMMAND ${TAKT_BENCH_PYTHON} ${PROJECT_SOURCE_DIR}/tests/scripts/bench_scaling_test.py)
  set_tests_properties(Benchmark.ReportsScaling PROPERTIES TIMEOUT 120)
endif()

if(TAKT_PROBES AND NOT BUILD_SHARED_LIBS)
  foreach(variant recording no-probes)
    takt_add_contestant(${variant} SOURCES takt/watched.cpp LIBRARIES takt_bench_entries)
    target_compile_definitions(bench-${variant} PRIVATE TAKT_BENCH_WATCHED="${variant}")
  endforeach()
  # Objects come before archives, so the linker takes nothing from the other build of the core.
  target_link_libraries(bench-no-probes PRIVATE takt_without_probes)
endif()

takt_add_contestant(serial SOURCES serial.cpp LIBRARIES takt_bench_crowd)

include(../examples/jolt_scene/JoltScene.cmake)
if(TARGET takt_jolt_scene)
  add_library(takt_bench_physics STATIC EXCLUDE_FROM_ALL workloads/physics.cpp)
  target_link_libraries(takt_bench_physics PUBLIC takt_bench_workloads takt_jolt_scene)
  takt_strict_warnings(takt_bench_physics)
  takt_add_contestant(jolt SOURCES jolt.cpp LIBRARIES takt_bench_physics)
  takt_add_contestant(takt-jolt SOURCES takt/jolt.cpp LIBRARIES takt::takt takt_bench_physics)
endif()

find_package(TBB 2023 CONFIG QUIET)
if(TBB_FOUND)
  takt_add_contestant(onetbb SOURCES onetbb.cpp LIBRARIES TBB::tbb takt_bench_crowd)
  takt_add_contestant(by-hand SOURCES by_hand.cpp LIBRARIES TBB::tbb)
  # A packaged oneTBB may need a newer libstdc++ than the compiler's, which it loads from beside it.
  target_link_options(bench-onetbb PRIVATE LINKER:--allow-shlib-undefined)
  target_link_options(bench-by-hand PRIVATE LINKER:--allow-shlib-undefined)
endif()

find_package(Taskflow 4 CONFIG QUIET)
if(Taskflow_FOUND)
  takt_add_contestant(taskflow SOURCES taskflow.cpp
    LIBRARIES Taskflow::Taskflow takt_bench_crowd)
endif()

find_path(TAKT_MOODYCAMEL_INCLUDE concurrentqueue/blockingconcurrentqueue.h)
if(TAKT_MOODYCAMEL_INCLUDE)
  takt_add_contestant(moodycamel SOURCES moodycamel.cpp)
  target_include_directories(bench-moodycamel SYSTEM PRIVATE ${TAKT_MOODYCAMEL_INCLUDE})
endif()

# Each OpenMP runtime needs its own compiler. The other compiler's contestant is built by hand, on
# this build's workloads, so that the work itself is still the same machine code.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(own_runtime libgomp)
  set(other_runtime libomp)
  find_program(other_compiler clang++-19 NO_CACHE)
else()
  set(own_runtime libomp)
  set(other_runtime libgomp)
  find_program(other_compiler g++ NO_CACHE)
endif()
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  takt_add_contestant(${own_runtime} SOURCES openmp.cpp LIBRARIES OpenMP::OpenMP_CXX)
  target_compile_definitions(bench-${own_runtime} PRIVATE
    TAKT_BENCH_OPENMP_RUNTIME="${own_runtime}")
endif()
if(other_compiler)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/contestants/openmp.cpp)
  separate_arguments(release_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS_RELEASE}")
  add_custom_command(OUTPUT bench-${other_runtime}
    COMMAND ${other_compiler} -std=c++20 ${release_flags} -fopenmp -pthread
            -DTAKT_BENCH_OPENMP_RUNTIME="${other_runtime}" -I${CMAKE_CURRENT_SOURCE_DIR}
            ${source} $<TARGET_FILE:takt_bench_workloads> -o bench-${other_runtime}
    DEPENDS ${source} takt_bench_workloads VERBATIM)
  add_custom_target(takt_bench_${other_runtime} DEPENDS bench-${other_runtime})
  add_dependencies(takt_bench takt_bench_${other_runtime})
endif()
