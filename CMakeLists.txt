cmake_minimum_required(VERSION 3.25)
project(takt VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A task scheduler for programs that have a frame to meet")

option(TAKT_BUILD_TESTS "Build takt's tests" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_BUILD_EXAMPLES "Build takt's examples" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_BUILD_BENCHMARKS "Build takt's benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_INSTALL "Let `cmake --install` install takt" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_WERROR "Treat warnings in takt's own code as errors" OFF)

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(PROJECT_IS_TOP_LEVEL AND NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Library.cmake)
include(cmake/Warnings.cmake)

add_subdirectory(src)

if(TAKT_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TAKT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TAKT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TAKT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
