find_package(Threads REQUIRED)

add_library(takt)
add_library(takt::takt ALIAS takt)
target_compile_features(takt PUBLIC cxx_std_20)
target_include_directories(takt
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(takt PUBLIC Threads::Threads)
takt_library_properties(takt)
if(WIN32 AND BUILD_SHARED_LIBS)
  target_compile_definitions(takt PUBLIC TAKT_DLL PRIVATE TAKT_DLL_EXPORTS)
endif()

# As one translation unit, the layers inline into each other without link-time optimisation, and
# compile in a third of the time. The OS's headers and their macros are kept out of it.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(takt PROPERTIES UNITY_BUILD ON)
endif()
set_target_properties(takt PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# The layers, lowest first. Each adds its sources to the one library.
add_subdirectory(os)
get_target_property(os_sources takt SOURCES)
set_source_files_properties(${os_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_subdirectory(task)
add_subdirectory(pool)
add_subdirectory(runtime)
add_subdirectory(parallel)
add_subdirectory(flow)
add_subdirectory(console)

add_subdirectory(placement)
