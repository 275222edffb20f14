find_package(Threads REQUIRED)

add_library(takt)
add_library(takt::takt ALIAS takt)
target_compile_features(takt PUBLIC cxx_std_20)
target_include_directories(takt
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(takt PUBLIC Threads::Threads)
takt_library_properties(takt)
if(NOT TAKT_PROBES)
  target_compile_definitions(takt PRIVATE TAKT_NO_PROBES)
endif()
if(WIN32 AND BUILD_SHARED_LIBS)
  target_compile_definitions(takt PUBLIC TAKT_DLL PRIVATE TAKT_DLL_EXPORTS)
endif()

# As one translation unit, layers inline into each other without link-time optimisation, and
# compile in a third of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(takt PROPERTIES UNITY_BUILD ON)
endif()
set_target_properties(takt PROPERTIES UNITY_BUILD_MODE GROUP)

# takt_add_unit(<name> <layer>...): each layer adds its sources to the one library.
function(takt_add_unit name)
  get_target_property(earlier takt SOURCES)
  foreach(layer IN LISTS ARGN)
    add_subdirectory(${layer})
  endforeach()
  get_target_property(sources takt SOURCES)
  list(REMOVE_ITEM sources ${earlier})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

# The OS's headers and their macros stay out of the units.
add_subdirectory(os)
takt_add_unit(scheduling
  base memory task queue thread core dependency exec pool named wait parallel flow graph api)
takt_add_unit(inspect inspect)
# Apart, so that a program with no recorder or console links neither them nor file streams.
takt_add_unit(tools recorder console)
# Likewise for a program that does not use the C interface.
takt_add_unit(c c)

# For the benchmark, which shows what the probes cost.
if(TAKT_BUILD_BENCHMARKS)
  get_target_property(sources takt SOURCES)
  get_target_property(is_unity takt UNITY_BUILD)
  add_library(takt_without_probes OBJECT EXCLUDE_FROM_ALL ${sources})
  foreach(property COMPILE_DEFINITIONS COMPILE_FEATURES INCLUDE_DIRECTORIES)
    set_property(TARGET takt_without_probes PROPERTY ${property} $<TARGET_PROPERTY:takt,${property}>)
  endforeach()
  target_compile_definitions(takt_without_probes PRIVATE TAKT_NO_PROBES)
  takt_library_properties(takt_without_probes)
  set_target_properties(takt_without_probes PROPERTIES
    UNITY_BUILD ${is_unity} UNITY_BUILD_MODE GROUP EXPORT_COMPILE_COMMANDS OFF)
endif()

add_subdirectory(placement)
