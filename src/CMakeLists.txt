find_package(Threads REQUIRED)

add_library(takt)
add_library(takt::takt ALIAS takt)
target_compile_features(takt PUBLIC cxx_std_20)
target_include_directories(takt
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(takt PUBLIC Threads::Threads)
set_target_properties(takt PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(WIN32 AND BUILD_SHARED_LIBS)
  target_compile_definitions(takt PUBLIC TAKT_DLL PRIVATE TAKT_DLL_EXPORTS)
endif()
takt_strict_warnings(takt)

# The layers, lowest first. Each adds its sources to the one library.
add_subdirectory(os)
