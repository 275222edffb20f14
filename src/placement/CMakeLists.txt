list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(Hwloc QUIET GLOBAL)
if(NOT Hwloc_FOUND)
  message(STATUS "takt: no hwloc from 2.5 to 2.x was found, so takt::placement is left out; on Debian it is libhwloc-dev")
  return()
endif()

add_library(takt_placement
  commands.cpp
  control.cpp
  core_kinds.cpp
  cpu_set.cpp
  cpu_text.cpp
  discovery.cpp
  isolation.cpp
  moves.cpp
  placement.cpp
  placer.cpp
  policy.cpp
  seating.cpp
  selection.cpp
  topology.cpp
  topology_file.cpp
  topology_map.cpp)
add_library(takt::placement ALIAS takt_placement)
target_include_directories(takt_placement PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(takt_placement PUBLIC takt::takt PRIVATE Hwloc::hwloc)
set_target_properties(takt_placement PROPERTIES EXPORT_NAME placement OUTPUT_NAME takt-placement)
takt_library_properties(takt_placement)

# As one translation unit it compiles in a fraction of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(takt_placement PROPERTIES UNITY_BUILD ON)
endif()
set_target_properties(takt_placement PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(os/linux.cpp os/windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TAKT_OS STREQUAL "linux")
  target_sources(takt_placement PRIVATE os/linux.cpp os/linux_cpuset.cpp)
elseif(TAKT_OS STREQUAL "windows")
  target_sources(takt_placement PRIVATE os/windows.cpp os/processor_groups.cpp)
  target_compile_definitions(takt_placement PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
  if(BUILD_SHARED_LIBS)
    target_compile_definitions(takt_placement PRIVATE TAKT_PLACEMENT_DLL_EXPORTS)
  endif()
else()
  target_sources(takt_placement PRIVATE os/unsupported.cpp)
endif()
