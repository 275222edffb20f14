# A user's project. scripts/test-package copies it out of the checkout, and builds it once for each
# way of getting takt.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)
enable_testing()

set(FROM "" CACHE STRING "How to get takt: find_package, FetchContent or add_subdirectory")
set(SOURCE "" CACHE STRING "takt's git URL or folder")
set(SUITES "" CACHE STRING "The folders of further tests to build")

if(FROM STREQUAL "find_package")
  find_package(takt 0.1 REQUIRED COMPONENTS placement)
elseif(FROM STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(takt GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(takt)
elseif(FROM STREQUAL "add_subdirectory")
  add_subdirectory(${SOURCE} takt)
else()
  message(FATAL_ERROR "FROM is '${FROM}'. Run this project through scripts/test-package.")
endif()

foreach(target takt::takt takt::placement)
  foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS PRECOMPILE_HEADERS)
    if(TARGET ${target})
      get_target_property(pushed ${target} INTERFACE_${property})
      if(pushed)
        message(FATAL_ERROR "${target} pushes ${property} onto its user: ${pushed}")
      endif()
    endif()
  endforeach()
endforeach()
if(CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD OR TAKT_BUILD_TESTS OR TAKT_BUILD_EXAMPLES
   OR TAKT_BUILD_BENCHMARKS OR TAKT_INSTALL)
  message(FATAL_ERROR "takt changed its user's settings, or builds more than its libraries")
endif()

# The headers must not trip a user's warnings.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
include_directories(.)

# add_program(<name> <library>...) builds <name>.cpp, and passes if it exits with 0.
function(add_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_program(frame takt::takt)
if(TARGET takt::placement)
  add_program(pinned takt::placement)
endif()
foreach(suite IN LISTS SUITES)
  add_subdirectory(${suite})
endforeach()
