set(TAKT_GOOGLETEST_SOURCE "" CACHE PATH
    "Build GoogleTest from this folder, as a cross build must, instead of using an installed one")
option(TAKT_OPTIMIZE_TESTS "Optimise test code like the library, which is slow to compile" OFF)

if(TAKT_GOOGLETEST_SOURCE)
  block()
    set(BUILD_SHARED_LIBS OFF)
    set(INSTALL_GTEST OFF CACHE BOOL "")
    if(NOT MSVC)
      string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O0")
    endif()
    add_subdirectory(${TAKT_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
  endblock()
else()
  find_package(GTest CONFIG QUIET)
endif()
if(NOT TARGET GTest::gmock)
  message(STATUS "takt: GoogleTest with GoogleMock was not found, so the tests are left out")
  return()
endif()

if(NOT TAKT_OPTIMIZE_TESTS AND NOT MSVC)
  add_compile_options(-O0)
endif()

# takt_unify(<target>): most of the time goes into headers and GoogleTest's templates, which files in
# one unit share.
function(takt_unify target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  endif()
endfunction()

# Owns the precompiled header that the test programs share.
file(CONFIGURE OUTPUT pch.cpp CONTENT "")
add_library(takt_test_pch OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/pch.cpp)
target_link_libraries(takt_test_pch PRIVATE takt::takt GTest::gmock)
target_precompile_headers(takt_test_pch PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <takt/takt.hpp> <latch> <mutex> <thread>)
set_target_properties(takt_test_pch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
takt_strict_warnings(takt_test_pch)

# takt_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [SHARDS <n>] [TIMEOUT <seconds>]
#               [LABELS <label>...] [INTERNAL] [NO_PCH])
#
# Builds the GoogleTest program <name>, linked with takt and, unless it has its own, GoogleTest's
# main(). It includes from tests/, as in "support/x.hpp". CTest runs it as one test, or as <n> that
# share its cases, because a process for each case is slow under an emulator.
#
#   INTERNAL  It tests the core from inside, so it also includes from src/.
#   NO_PCH    It needs compiler flags or macros of its own, so cannot use the precompiled header.
function(takt_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INTERNAL;NO_PCH" "SHARDS;TIMEOUT"
                        "SOURCES;LIBRARIES;LABELS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "takt_add_test: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_SHARDS)
    set(arg_SHARDS 1)
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()

  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} takt::takt GTest::gmock GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  takt_strict_warnings(${name})
  takt_unify(${name})
  if(arg_INTERNAL)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    if(BUILD_SHARED_LIBS)
      # A shared library hides its insides, so the test gets a copy of its own.
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:takt>)
      target_link_libraries(${name} PRIVATE $<TARGET_PROPERTY:takt,LINK_LIBRARIES>)
    endif()
  endif()
  if(NOT arg_NO_PCH)
    target_precompile_headers(${name} REUSE_FROM takt_test_pch)
  endif()

  foreach(shard RANGE 1 ${arg_SHARDS})
    set(test ${name})
    set(environment "")
    if(arg_SHARDS GREATER 1)
      set(test ${name}.${shard})
      math(EXPR index "${shard} - 1")
      set(environment GTEST_TOTAL_SHARDS=${arg_SHARDS} GTEST_SHARD_INDEX=${index})
    endif()
    add_test(NAME ${test} COMMAND ${name})
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" TIMEOUT ${arg_TIMEOUT})
  endforeach()
endfunction()

# takt_add_seeded_run(<program>): runs its cases for 2 workers again, under seeded schedules. Left
# out are those about idle threads, which then do not spin, and those that would take long in turns.
function(takt_add_seeded_run program)
  if(TAKT_PROBES AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${program}.seeded COMMAND ${program} --gtest_shuffle --gtest_random_seed=1
      --gtest_filter=*/2_workers-Idle.*:Wake*:*Scale*:*Million*:*HoweverLong*:*MoreBranches*:*AnyNumber*:*AWaitingCaller*:*RecursiveWaits*)
    set_tests_properties(${program}.seeded PROPERTIES TIMEOUT 600)
  endif()
endfunction()

# takt_add_many_cpus_run(<program>): runs its cases for 8 workers again, on what seems to be 16 CPUs.
function(takt_add_many_cpus_run program)
  # GCC's sanitizers are libraries that must be loaded first.
  if(TARGET takt_many_cpus AND NOT (CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND CMAKE_COMPILER_IS_GNUCXX))
    add_test(NAME ${program}.many_cpus COMMAND ${program} --gtest_filter=*/8_workers)
    set_tests_properties(${program}.many_cpus PROPERTIES TIMEOUT 600
      ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:takt_many_cpus>)
  endif()
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(adapters)
add_subdirectory(docs)
add_subdirectory(macros)
add_subdirectory(console)
add_subdirectory(c)
add_subdirectory(placement)
add_subdirectory(model)
add_subdirectory(simulation)
add_subdirectory(contract)
add_subdirectory(flow)
add_subdirectory(graph)
add_subdirectory(streaming)
add_subdirectory(realtime)
add_subdirectory(inspect)
add_subdirectory(stress)
