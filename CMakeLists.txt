cmake_minimum_required(VERSION 3.25)
project(takt VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A task scheduler for programs that have a frame to meet")

option(TAKT_BUILD_TESTS "Build takt's tests" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_BUILD_EXAMPLES "Build takt's examples" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_BUILD_BENCHMARKS "Build takt's benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAKT_WERROR "Treat warnings in takt's own code as errors" OFF)

include(cmake/Warnings.cmake)

add_subdirectory(src)
